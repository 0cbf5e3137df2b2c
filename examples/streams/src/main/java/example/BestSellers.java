package example;

import java.util.Properties;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.StateRestoreListener;

/** Counts the orders for each item. Each argument is a setting, such as bootstrap.servers=localhost:9092. */
public class BestSellers {
    static Topology topology() {
        var builder = new StreamsBuilder();
        builder.stream("orders", Consumed.with(Serdes.String(), Serdes.String()))
                .groupBy((customer, item) -> item, Grouped.with("by-item", Serdes.String(), Serdes.String()))
                .count(Materialized.as("counts"))
                .toStream()
                .peek((item, count) -> System.out.println("counted " + item + " " + count))
                .to("sales", Produced.with(Serdes.String(), Serdes.Long()));
        return builder.build();
    }

    public static void main(String[] args) {
        var settings = new Properties();
        settings.put("application.id", "best-sellers");
        settings.put("bootstrap.servers", "localhost:9092");
        settings.put("state.dir", "data-streams-state");
        // Pass on every count at once. By default, a key's counts are merged for up to 30 seconds.
        settings.put("statestore.cache.max.bytes", "0");
        for (String argument : args) {
            String[] pair = argument.split("=", 2);
            if (pair.length < 2) {
                throw new IllegalArgumentException("Write a setting as NAME=VALUE, not " + argument);
            }
            settings.put(pair[0], pair[1]);
        }

        var streams = new KafkaStreams(topology(), settings);
        streams.setGlobalStateRestoreListener(new Restores());
        // By default it stays in its group, and a successor waits for the session timeout.
        var leaving = CloseOptions.groupMembershipOperation(GroupMembershipOperation.LEAVE_GROUP);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> streams.close(leaving)));
        streams.start();
    }

    /** Tells how much of the changelog had to be read before counting could go on. */
    static class Restores implements StateRestoreListener {
        @Override
        public void onRestoreStart(TopicPartition changelog, String store, long from, long to) {}

        @Override
        public void onBatchRestored(TopicPartition changelog, String store, long offset, long records) {}

        @Override
        public void onRestoreEnd(TopicPartition changelog, String store, long records) {
            System.out.println("restored " + records + " records from " + changelog);
        }
    }
}
