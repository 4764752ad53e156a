package graphad;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAmount;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.neo4j.graphdb.Entity;
import org.neo4j.graphdb.Path;
import org.neo4j.graphdb.spatial.Point;

/** Values as bytes. The format is described in worker/packing.py. */
final class Packer {
    static final byte NULL = 0, BOOLEAN = 1, INTEGER = 2, FLOAT = 3, TEXT = 4, OTHER = 5;
    static final byte BYTES = 6, LIST = 7, COLUMN = 8, MAP = 9, STRUCT = 10;
    private static final int SHORTEST_COLUMN = 16;

    static final class TooLarge extends RuntimeException {
        private static final long serialVersionUID = 1;

        TooLarge() {
            super("A message to the worker may hold " + (Link.LARGEST_SENT >> 20) + " MB at most.");
        }
    }

    private ByteBuffer buffer = ByteBuffer.allocate(512).order(ByteOrder.LITTLE_ENDIAN);

    static Packer of(Object... values) {
        Packer packer = new Packer();
        for (Object value : values) {
            packer.put(value);
        }
        return packer;
    }

    ByteBuffer buffer() {
        return buffer;
    }

    void put(Object value) {
        if (value == null) {
            room(1).put(NULL);
        } else if (value instanceof Boolean truth) {
            room(2).put(BOOLEAN).put((byte) (truth ? 1 : 0));
        } else if (value instanceof Double || value instanceof Float) {
            room(9).put(FLOAT).putDouble(((Number) value).doubleValue());
        } else if (value instanceof Number number) {
            room(9).put(INTEGER).putLong(number.longValue());
        } else if (value instanceof String || value instanceof Character) {
            putBytes(TEXT, value.toString().getBytes(UTF_8));
        } else if (value instanceof byte[] bytes) {
            putBytes(BYTES, bytes);
        } else if (value instanceof List<?> list) {
            putList(list.toArray());
        } else if (value.getClass().isArray()) {
            putList(IntStream.range(0, Array.getLength(value)).mapToObj(at -> Array.get(value, at)).toArray());
        } else if (value instanceof Map<?, ?> map) {
            room(5).put(MAP).putInt(map.size());
            map.forEach((key, each) -> {
                put(key);
                put(each);
            });
        } else {
            room(1).put(STRUCT);
            put(struct(value));
        }
    }

    private static List<Object> struct(Object value) {
        if (value instanceof LocalDate day) {
            return List.of("date", day.getYear(), day.getMonthValue(), day.getDayOfMonth());
        } else if (value instanceof LocalTime time) {
            return List.of("time", time.getHour(), time.getMinute(), time.getSecond(), time.getNano());
        } else if (value instanceof LocalDateTime moment) {
            return List.of("datetime", moment.toLocalDate(), moment.toLocalTime());
        } else if (value instanceof ZonedDateTime moment) {
            return List.of("zoned", moment.toLocalDateTime(), moment.getOffset().getTotalSeconds());
        } else if (value instanceof OffsetTime time) {
            return List.of("zoned", time.toLocalTime(), time.getOffset().getTotalSeconds());
        } else if (value instanceof TemporalAmount span) {
            return List.of("duration", span.get(ChronoUnit.MONTHS), span.get(ChronoUnit.DAYS),
                    span.get(ChronoUnit.SECONDS), span.get(ChronoUnit.NANOS));
        } else if (value instanceof Point point) {
            return List.of("point", point.getCoordinate().getCoordinate());
        } else if (value instanceof Entity || value instanceof Path) {
            throw new Failure("A node, relationship or path cannot go to the worker. Give its key instead.");
        }
        // Vectors and UUIDs are newer than the interface that this is compiled against.
        return List.of("printed", value.toString());
    }

    private void putList(Object[] values) {
        boolean column = values.length >= SHORTEST_COLUMN;
        room(5).put(column ? COLUMN : LIST).putInt(values.length);
        if (!column) {
            Arrays.stream(values).forEach(this::put);
            return;
        }
        byte[] kinds = new byte[values.length];
        int present = 0;
        for (int at = 0; at < values.length; at++) {
            kinds[at] = kindOf(values[at]);
            present |= 1 << kinds[at];
        }
        room(kinds.length).put(kinds);
        for (byte kind = BOOLEAN; kind <= OTHER; kind++) {
            if ((present & 1 << kind) != 0) {
                putSection(kind, kinds, values);
            }
        }
    }

    private void putSection(byte kind, byte[] kinds, Object[] values) {
        StringJoiner texts = new StringJoiner("\0");
        for (int at = 0; at < values.length; at++) {
            if (kinds[at] == kind) {
                switch (kind) {
                    case BOOLEAN -> room(1).put((byte) ((Boolean) values[at] ? 1 : 0));
                    case INTEGER -> room(8).putLong((Long) values[at]);
                    case FLOAT -> room(8).putDouble((Double) values[at]);
                    case TEXT -> texts.add((String) values[at]);
                    default -> put(values[at]);
                }
            }
        }
        if (kind == TEXT) {
            if (texts.length() > Link.LARGEST_SENT) {
                throw new TooLarge();
            }
            put(texts.toString());
        }
    }

    private static byte kindOf(Object value) {
        if (value instanceof Long) {
            return INTEGER;
        } else if (value instanceof Double) {
            return FLOAT;
        } else if (value instanceof String text) {
            return text.indexOf('\0') < 0 ? TEXT : OTHER;
        }
        return value instanceof Boolean ? BOOLEAN : value == null ? NULL : OTHER;
    }

    private void putBytes(byte tag, byte[] bytes) {
        room(5L + bytes.length).put(tag).putInt(bytes.length).put(bytes);
    }

    private ByteBuffer room(long more) {
        if (more > buffer.remaining()) {
            long needed = buffer.position() + more;
            if (needed > Link.LARGEST_SENT) {
                throw new TooLarge();
            }
            int capacity = (int) Math.min(2 * needed, Link.LARGEST_SENT);
            buffer = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(buffer.flip());
        }
        return buffer;
    }
}
