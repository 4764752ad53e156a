package graphad;

import java.util.ArrayList;
import java.util.List;

/** The jobs under way, and the last detached ones. Each is known only to the user who started it. */
final class Jobs {
    private static final int MOST_KEPT = 100;
    private static final List<Entry> ENTRIES = new ArrayList<>();

    record Owner(String database, String user) {}

    private record Entry(Owner owner, Job job, boolean detached) {}

    private Jobs() {}

    static synchronized void add(Owner owner, Job job, boolean detached) {
        if (of(owner).stream().anyMatch(other -> other.id.equals(job.id) && !other.isOver())) {
            throw new Failure("A job with the jobId '" + job.id + "' is under way. Choose another.");
        }
        ENTRIES.removeIf(each -> each.owner().equals(owner) && each.job().id.equals(job.id));
        List<Entry> over = ENTRIES.stream().filter(each -> each.job().isOver()).toList();
        ENTRIES.removeAll(over.subList(0, Math.max(0, over.size() - MOST_KEPT)));
        ENTRIES.add(new Entry(owner, job, detached));
    }

    static synchronized List<Job> of(Owner owner) {
        ENTRIES.removeIf(each -> !each.detached() && each.job().isOver());
        return ENTRIES.stream().filter(each -> each.owner().equals(owner)).map(Entry::job).toList();
    }
}
