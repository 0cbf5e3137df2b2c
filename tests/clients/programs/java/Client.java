import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The test program for kafka-clients. Its arguments are described in tests/clients. */
public class Client {
    private static final Map<String, Object> settings = new HashMap<>();

    public static void main(String[] args) throws Exception {
        settings.put("bootstrap.servers", args[1]);
        if (System.getenv("CLIENT_PASSWORD") != null) {
            settings.putAll(Map.of(
                "security.protocol", "SASL_SSL", "sasl.mechanism", "SCRAM-SHA-512",
                "ssl.truststore.type", "PEM", "ssl.truststore.location", System.getenv("CLIENT_AUTHORITY"),
                "sasl.jaas.config", "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
                    .formatted(System.getenv("CLIENT_USER"), System.getenv("CLIENT_PASSWORD"))));
        }
        switch (args[0]) {
            case "create" -> create(args[2], Short.parseShort(args[3]));
            case "produce" -> produce(args[2], args[3]);
            case "consume" -> consume(args[2], args[3], args[4]);
            case "transact" -> transact(args[2], args[3]);
            case "share" -> share(args[2], args[3]);
            default -> throw new IllegalArgumentException("unknown verb " + args[0]);
        }
    }

    private static void create(String topic, short replicas) throws Exception {
        try (var admin = Admin.create(settings)) {
            admin.createTopics(List.of(new NewTopic(topic, 3, replicas))).all().get();
        }
    }

    private static void produce(String topic, String codec) throws Exception {
        settings.put("compression.type", codec);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            var sent = new BufferedReader(new InputStreamReader(System.in)).lines()
                .map(line -> line.split(" "))
                .map(words -> producer.send(new ProducerRecord<>(topic, words[0], words[1])))
                .toList();
            for (var acknowledgement : sent) {
                acknowledgement.get();
            }
        }
    }

    private static void consume(String topic, String group, String isolation) {
        settings.putAll(Map.of("group.id", group, "auto.offset.reset", "earliest", "isolation.level", isolation));
        var closed = new CompletableFuture<Void>();
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                consumer.wakeup();
                closed.join();
            }));
            consumer.subscribe(List.of(topic));
            while (true) {
                for (var record : consumer.poll(Duration.ofSeconds(1))) {
                    System.out.println(record.partition() + " " + record.offset() + " " + record.key() + " " + record.value());
                }
            }
        } catch (WakeupException stopping) {
            // SIGTERM. The consumer has committed and left by now.
        } finally {
            closed.complete(null);
        }
    }

    private static void share(String topic, String group) {
        settings.put("group.id", group);
        try (var consumer = new KafkaShareConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(topic));
            while (true) {
                consumer.poll(Duration.ofSeconds(1));
            }
        }
    }

    private static void transact(String topic, String id) {
        settings.put("transactional.id", id);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            Map<String, Runnable> steps = Map.of(
                "begin", producer::beginTransaction, "commit", producer::commitTransaction, "abort", producer::abortTransaction);
            new BufferedReader(new InputStreamReader(System.in)).lines().forEach(line -> {
                if (steps.containsKey(line)) {
                    steps.get(line).run();
                    System.out.println(line);
                } else {
                    var words = line.split(" ");
                    producer.send(new ProducerRecord<>(topic, words[0], words[1]));
                }
            });
        }
    }
}
