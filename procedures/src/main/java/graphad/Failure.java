package graphad;

/** An error whose message is meant for the caller. */
final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    Failure(String message) {
        super(message);
    }

    /** Neo4j quotes an error this way, and a class name tells an analyst nothing. */
    @Override
    public String toString() {
        return getMessage();
    }
}
