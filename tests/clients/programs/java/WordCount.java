import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Produced;

/** Counts words with Kafka Streams. Its arguments: BROKERS FROM TO STATE_FOLDER GUARANTEE [GROUP_PROTOCOL]. */
public class WordCount {
    public static void main(String[] args) {
        var text = Serdes.String();
        var builder = new StreamsBuilder();
        builder.stream(args[1], Consumed.with(text, text))
            .flatMapValues(line -> List.of(line.split(" ")))
            .groupBy((key, word) -> word, Grouped.with(text, text))
            .count()
            .toStream()
            .mapValues(count -> count.toString())
            .to(args[2], Produced.with(text, text));

        var streams = new KafkaStreams(builder.build(), new StreamsConfig(Map.of(
            "application.id", "word-count", "bootstrap.servers", args[0], "state.dir", args[3], "processing.guarantee", args[4],
            "group.protocol", args.length > 5 ? args[5] : "classic")));
        var failed = new CompletableFuture<Void>();
        streams.setStateListener((now, before) -> {
            if (now == KafkaStreams.State.ERROR) {
                failed.complete(null);
            }
        });
        // Without leaving, the next run would wait for this one's session to end.
        var leave = CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> streams.close(leave)));
        streams.start();
        failed.join(); // or the JVM could end with status 0, once the failed thread has
        System.exit(1);
    }
}
