package graphad;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.neo4j.graphdb.Transaction;

/**
 * A stream's rows, still packed, so that a slow reader does not hold up the worker.
 *
 * <p>Each page is a statement that turns ids into the nodes and relationships of the caller's transaction.
 */
final class Pages {
    private static final long BUDGET = Runtime.getRuntime().maxMemory() / 4;
    private static final AtomicLong HELD_BY_ALL = new AtomicLong();

    private final List<byte[]> pages = new ArrayList<>();
    private boolean closed;

    synchronized void add(byte[] page) {
        if (closed) {
            return;
        }
        pages.add(page);
        if (HELD_BY_ALL.addAndGet(page.length) > BUDGET) {
            throw new Failure("The rows of this stream would take over a quarter of Neo4j's heap."
                    + " Use write, or a smaller projection.");
        }
    }

    synchronized Stream<Map<String, Object>> rows(Transaction tx) {
        return List.copyOf(pages).stream()
                .map(Unpacker::new)
                .flatMap(page -> tx.execute(page.text(), page.map()).stream())
                .onClose(this::close);
    }

    synchronized void close() {
        closed = true;
        pages.forEach(page -> HELD_BY_ALL.addAndGet(-page.length));
        pages.clear();
    }
}
