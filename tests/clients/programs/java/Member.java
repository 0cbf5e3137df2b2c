import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A member of a group that says what it owns. tests/clients/diary_test.go describes its arguments and its lines. */
public record Member(String name) implements ConsumerRebalanceListener {
    public static void main(String[] args) {
        var settings = new HashMap<String, Object>(Map.of("bootstrap.servers", args[0], "group.id", args[2], "client.id", args[3]));
        for (var setting : List.of(args).subList(4, args.length)) {
            settings.put(setting.split("=")[0], setting.split("=")[1]);
        }
        var member = new Member(args[3]);
        var closed = new CompletableFuture<Void>();
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                consumer.wakeup();
                closed.join();
            }));
            if (args[1].contains("*")) {
                consumer.subscribe(new SubscriptionPattern(args[1]), member);
            } else {
                consumer.subscribe(List.of(args[1]), member);
            }
            while (true) {
                for (var record : consumer.poll(Duration.ofMillis(200))) {
                    member.say("processed " + record.topic() + "-" + record.partition() + " " + record.value());
                }
            }
        } catch (WakeupException stopping) {
            // SIGTERM. The consumer has committed and left by now.
        } finally {
            closed.complete(null);
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> say("assigned " + partition));
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> say("revoked " + partition));
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> say("lost " + partition));
    }

    private void say(String event) {
        System.out.print(name + " " + event + "\n"); // in one write
    }
}
