package graphad;

import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.neo4j.graphdb.GraphDatabaseService;
import org.neo4j.procedure.TerminationGuard;

/** One call of the worker. It talks on a thread of its own, so that its caller can leave at any time. */
final class Job {
    private static final int MOST_STATEMENTS = 64;
    private static final int POLL_MILLIS = 50;
    private static final String THREAD_NAME = "graphad";
    private static final ExecutorService THREADS = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, THREAD_NAME);
        thread.setDaemon(true);
        return thread;
    });

    final String id;
    final String procedure;
    final ZonedDateTime started = ZonedDateTime.now();
    final List<Map<String, Object>> rows = new CopyOnWriteArrayList<>();
    final Pages pages = new Pages();
    volatile String step;
    volatile Double progress;

    private final Settings settings = Settings.read();
    private final Link link = new Link(settings);
    private final Statements statements;
    private final Semaphore slots = new Semaphore(MOST_STATEMENTS);
    private final CountDownLatch accepted = new CountDownLatch(1);
    private final CountDownLatch ended = new CountDownLatch(1);
    private final AtomicReference<Outcome> outcome = new AtomicReference<>();
    private volatile String phase = "queued";

    private record Outcome(String status, String error) {}

    Job(String id, String procedure, GraphDatabaseService database) {
        // The outer job would keep its turn at the worker while this one waits for a turn.
        if (Thread.currentThread().getName().equals(THREAD_NAME)) {
            throw new Failure("A projection cannot call " + procedure + ". Write its results first, and project those.");
        }
        this.id = id;
        this.procedure = procedure;
        statements = new Statements(database, link);
    }

    void start(Packer call) {
        THREADS.execute(() -> guarded(() -> talk(call)));
    }

    /** Waits for the end or, if the job is detached, until the worker has taken it on. */
    void await(TerminationGuard guard, boolean detached) throws InterruptedException {
        try {
            while (!(detached ? accepted : ended).await(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
                guard.check();
            }
        } catch (InterruptedException | RuntimeException terminated) {
            cancel();
            pages.close();
            throw terminated;
        }
        if (error() != null) {
            throw new Failure(error());
        }
    }

    /** Hanging up makes the worker kill the computation. */
    void cancel() {
        end("cancelled", "The job was cancelled.");
    }

    boolean isOver() {
        return outcome.get() != null;
    }

    String status() {
        return isOver() ? outcome.get().status() : phase;
    }

    String error() {
        return isOver() ? outcome.get().error() : null;
    }

    private void talk(Packer call) throws IOException {
        String version = link.open();
        if (!version.equals(Link.VERSION)) {
            throw new Failure("The plugin is version " + Link.VERSION + " and the worker " + version + "."
                    + " With the worker's graphad, run graphad plugin install NEO4J_HOME, and restart Neo4j.");
        }
        // Sending can block, and only this thread notices a worker that has gone silent.
        THREADS.execute(() -> guarded(() -> link.send(Link.CALL, call)));
        while (!isOver()) {
            Link.Frame frame = link.receive();
            Unpacker body = new Unpacker(frame.body());
            switch (frame.kind()) {
                case Link.QUEUED -> accepted.countDown();
                case Link.ACCEPTED -> {
                    phase = "running";
                    accepted.countDown();
                }
                case Link.PROGRESS -> {
                    step = body.text();
                    progress = (Double) body.next();
                }
                case Link.STATEMENT -> run(new Statements.Request((Long) body.next(), body.text(), body.text(), body.map()));
                case Link.ABANDON -> statements.abandon();
                case Link.ROW -> rows.add(body.map());
                case Link.PAGE -> pages.add(frame.body());
                case Link.FAILED -> end("failed", frame.text());
                case Link.END -> end("complete", null);
                default -> throw new ProtocolException("an unknown kind of message");
            }
        }
    }

    private void run(Statements.Request request) throws ProtocolException {
        if (!slots.tryAcquire()) {
            throw new ProtocolException("too many statements at once");
        }
        THREADS.execute(() -> guarded(() -> {
            statements.answer(request);
            slots.release();
        }));
    }

    private interface Work {
        void run() throws IOException;
    }

    /** Whatever goes wrong on a thread ends this job, and nothing else. */
    private void guarded(Work work) {
        String worker = "The graphad worker at " + settings;
        try {
            work.run();
        } catch (Failure error) {
            end("failed", error.getMessage());
        } catch (SocketTimeoutException error) {
            end("failed", worker + " hangs: it has gone silent. Restart it, and call again.");
        } catch (ProtocolException | RuntimeException error) {
            end("failed", worker + " sent what the plugin cannot read (" + error.getMessage() + ").");
        } catch (IOException error) {
            end("failed", worker + " has stopped. See its log, start it, and call again.");
        } catch (OutOfMemoryError | StackOverflowError | LinkageError error) {
            end("failed", "Neo4j could not carry on with this call: " + error);
        }
    }

    private void end(String status, String error) {
        if (outcome.compareAndSet(null, new Outcome(status, error))) {
            link.close();
            statements.close();
            if (error != null) {
                pages.close();
            }
            accepted.countDown();
            ended.countDown();
        }
    }
}
