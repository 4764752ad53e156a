package graphad;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Where the worker is. Only an administrator can say: in a file beside the jar, or in variables. */
record Settings(String host, int port, String secret, Path certificate, int silenceSeconds) {
    private static final String FILE = "graphad.conf";
    private static final String VARIABLE = "GRAPHAD_WORKER_";
    private static final int SHORTEST_SECRET = 32;

    static Settings read() {
        Path file = jar().resolveSibling(FILE);
        Map<String, String> values = entries(file);
        System.getenv().forEach((name, value) -> {
            if (name.startsWith(VARIABLE) && !value.isBlank()) {
                values.put(name.substring(VARIABLE.length()).toLowerCase(Locale.ROOT), value.strip());
            }
        });
        String secret = values.getOrDefault("secret", "");
        if (secret.length() < SHORTEST_SECRET) {
            throw new Failure("The plugin needs a secret of at least " + SHORTEST_SECRET + " characters in " + FILE
                    + ", beside its jar. Run graphad plugin install NEO4J_HOME to make one.");
        }
        return new Settings(
                values.getOrDefault("host", "127.0.0.1"),
                number(values, "port", 7699, 65_535),
                secret,
                values.containsKey("certificate") ? file.resolveSibling(values.get("certificate")) : null,
                number(values, "silence_seconds", 60, 86_400));
    }

    /** Without the secret. */
    @Override
    public String toString() {
        return host + ":" + port;
    }

    private static Map<String, String> entries(Path file) {
        Map<String, String> values = new HashMap<>();
        try {
            String text = Files.exists(file) ? Files.readString(file) : "";
            for (String line : text.replace("\uFEFF", "").lines().toList()) {
                String[] parts = line.split("=", 2);
                if (parts.length == 2 && !parts[1].isBlank()) {
                    values.put(parts[0].strip(), parts[1].strip());
                }
            }
        } catch (IOException error) {
            throw new Failure("Neo4j cannot read " + FILE + " as UTF-8 text. Check its owner and its rights.");
        }
        return values;
    }

    private static int number(Map<String, String> values, String key, int usual, int most) {
        String text = values.getOrDefault(key, String.valueOf(usual));
        int number = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
        if (number < 1 || number > most) {
            throw new Failure("'" + key + "' in " + FILE + " must be a number from 1 to " + most + ".");
        }
        return number;
    }

    private static Path jar() {
        try {
            return Path.of(Settings.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException error) {
            throw new IllegalStateException(error);
        }
    }
}
