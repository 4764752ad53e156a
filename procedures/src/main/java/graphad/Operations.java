package graphad;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;

/** The procedures around the methods. */
public class Operations extends Caller {
    @Procedure(name = "graphad.estimate", mode = Mode.READ)
    @Description("The size of a projection, and the memory that the worker needs to run a method on it.")
    public Stream<Rows.Estimate> estimate(
            @Name(value = "configuration", defaultValue = "{}") Map<String, Object> keys,
            @Name(value = "method", defaultValue = "analyze") String method) {
        return call(method + ".estimate", keys, Rows.Estimate.class);
    }

    @Procedure(name = "graphad.list", mode = Mode.READ)
    @Description("The keys that a method takes, with their defaults. By default, of every method.")
    public Stream<Rows.Option> list(@Name(value = "method", defaultValue = "") String method) {
        return call((method == null ? "" : method) + ".list", Map.of(), Rows.Option.class);
    }

    @Procedure(name = "graphad.clear", mode = Mode.SCHEMA)
    @Description("Removes all that graphad wrote under a prefix.")
    public Stream<Rows.Cleared> clear(@Name(value = "configuration", defaultValue = "{}") Map<String, Object> keys) {
        return call("clear", keys, Rows.Cleared.class);
    }

    @Procedure(name = "graphad.version", mode = Mode.READ)
    @Description("The versions of the plugin and of the worker, or why the worker cannot be reached.")
    public Stream<Rows.Version> version() {
        try (Link link = new Link(Settings.read())) {
            return Stream.of(new Rows.Version(Link.VERSION, link.open(), null));
        } catch (Failure error) {
            return Stream.of(new Rows.Version(Link.VERSION, null, error.getMessage()));
        } catch (IOException error) {
            return Stream.of(new Rows.Version(Link.VERSION, null, "The worker did not complete its greeting."));
        }
    }

    @Procedure(name = "graphad.listProgress", mode = Mode.READ)
    @Description("Your jobs that are under way, and how your detached ones ended.")
    public Stream<Rows.Progress> listProgress(@Name(value = "jobId", defaultValue = "") String id) {
        return jobs(id).stream().map(Operations::progressOf);
    }

    @Procedure(name = "graphad.cancel", mode = Mode.READ)
    @Description("Stops one of your jobs.")
    public Stream<Rows.Progress> cancel(@Name("jobId") String id) {
        Job job = Jobs.of(owner()).stream()
                .filter(each -> each.id.equals(id))
                .findFirst()
                .orElseThrow(() -> new Failure("You have no job '" + id + "'. See graphad.listProgress()."));
        job.cancel();
        return Stream.of(progressOf(job));
    }

    private List<Job> jobs(String id) {
        return Jobs.of(owner()).stream().filter(job -> id == null || id.isEmpty() || job.id.equals(id)).toList();
    }

    private static Rows.Progress progressOf(Job job) {
        boolean over = job.isOver();
        Map<String, Object> summary = over && !job.rows.isEmpty() ? job.rows.get(0) : null;
        return new Rows.Progress(job.id, job.procedure, job.status(), over ? null : job.step,
                over ? null : job.progress, job.started, summary, job.error());
    }
}
