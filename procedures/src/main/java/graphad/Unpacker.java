package graphad;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Bytes as values. No size is believed beyond the bytes that are there. */
final class Unpacker {
    private static final int DEEPEST = 64;

    private final ByteBuffer buffer;

    Unpacker(byte[] bytes) {
        buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    Object next() {
        return next(0);
    }

    String text() {
        return (String) next();
    }

    @SuppressWarnings("unchecked")
    Map<String, Object> map() {
        return (Map<String, Object>) next();
    }

    private Object next(int depth) {
        if (depth > DEEPEST) {
            throw new IllegalArgumentException("values nested too deeply");
        }
        return switch (buffer.get()) {
            case Packer.NULL -> null;
            case Packer.BOOLEAN -> Boolean.valueOf(buffer.get() != 0);
            case Packer.INTEGER -> Long.valueOf(buffer.getLong());
            case Packer.FLOAT -> Double.valueOf(buffer.getDouble());
            case Packer.TEXT -> new String(bytes(), UTF_8);
            case Packer.BYTES -> bytes();
            case Packer.LIST -> list(depth + 1);
            case Packer.COLUMN -> column(depth + 1);
            case Packer.MAP -> map(depth + 1);
            case Packer.STRUCT -> struct((List<?>) next(depth + 1));
            default -> throw new IllegalArgumentException("an unknown kind of value");
        };
    }

    private List<Object> list(int depth) {
        List<Object> list = new ArrayList<>();
        for (int left = size(); left > 0; left--) {
            list.add(next(depth));
        }
        return list;
    }

    private Map<String, Object> map(int depth) {
        Map<String, Object> map = new HashMap<>();
        for (int left = size(); left > 0; left--) {
            map.put((String) next(depth), next(depth));
        }
        return map;
    }

    private List<Object> column(int depth) {
        byte[] kinds = bytes();
        Object[] values = new Object[kinds.length];
        for (byte kind = Packer.BOOLEAN; kind <= Packer.OTHER; kind++) {
            Iterator<String> texts = null;
            for (int at = 0; at < kinds.length; at++) {
                if (kinds[at] != kind) {
                    continue;
                }
                if (kind == Packer.TEXT && texts == null) {
                    texts = Arrays.asList(((String) next(depth)).split("\0", -1)).iterator();
                }
                values[at] = switch (kind) {
                    case Packer.BOOLEAN -> Boolean.valueOf(buffer.get() != 0);
                    case Packer.INTEGER -> Long.valueOf(buffer.getLong());
                    case Packer.FLOAT -> Double.valueOf(buffer.getDouble());
                    case Packer.TEXT -> texts.next();
                    default -> next(depth);
                };
            }
        }
        return Arrays.asList(values);
    }

    private static Object struct(List<?> fields) {
        String iso = (String) fields.get(1);
        return switch ((String) fields.get(0)) {
            case "iso date" -> LocalDate.parse(iso);
            case "iso local" -> LocalDateTime.parse(iso);
            case "iso zoned" -> ZonedDateTime.parse(iso);
            default -> throw new IllegalArgumentException("an unknown kind of value");
        };
    }

    private byte[] bytes() {
        byte[] bytes = new byte[size()];
        buffer.get(bytes);
        return bytes;
    }

    private int size() {
        int size = buffer.getInt();
        if (size < 0 || size > buffer.remaining()) {
            throw new IllegalArgumentException("a value larger than its message");
        }
        return size;
    }
}
