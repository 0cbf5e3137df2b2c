import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.*;
import org.apache.kafka.common.serialization.StringDeserializer;

/** The twin of `glass worker` on the official Java client: the same flags and the same lines. */
public class Worker {
    static final Map<String, String> flags = new HashMap<>(Map.of(
        "--name", "worker", "--commit", "", "--work-ms", "0", "--crash-after", "0", "--max-records", "0",
        "--wait-for", "", "--copy-to", "", "--transactional-id", ""));
    // Partitions that have given no record yet, with the start last announced: a reset can still move it.
    static final Map<TopicPartition, Long> unread = new TreeMap<>(Comparator.comparing(TopicPartition::partition));
    static KafkaConsumer<String, String> consumer;
    static volatile boolean closing;
    static long processed, polls, fetches;
    static double recordsInFinishedFetches;

    /** The loop that every consumer application has. */
    static void run(String topic, String commit, long maxRecords) throws Exception {
        consumer.subscribe(List.of(topic), new Rebalances());
        while (maxRecords == 0 || processed < maxRecords) {
            ConsumerRecords<String, String> records = consumer.poll(Duration.ofMillis(100));
            observe(records);
            if (records.isEmpty()) continue;
            polls++;
            say("poll records=" + records.count());

            if (commit.equals("before")) commitSync();
            for (ConsumerRecord<String, String> record : records) process(record);
            if (commit.equals("sync")) commitSync();
            if (commit.equals("async")) consumer.commitAsync((offsets, failure) -> commitFailed(failure));
        }
    }

    static void process(ConsumerRecord<String, String> record) throws InterruptedException {
        Thread.sleep(number("--work-ms"));
        while (!closing && !Files.exists(Path.of(flags.get("--wait-for")))) Thread.sleep(20); // "" is this folder
        say("processed %s-%d offset=%d value=%s".formatted(record.topic(), record.partition(), record.offset(), record.value()));
        if (++processed == number("--crash-after")) {
            say("crashed");
            Runtime.getRuntime().halt(137); // as after kill -9
        }
    }

    static void commitSync() {
        try {
            consumer.commitSync();
        } catch (CommitFailedException | RebalanceInProgressException | TimeoutException failure) {
            commitFailed(failure); // the next poll rejoins
        } catch (WakeupException stopping) {
            commitSync(); // the work is done, so commit it before closing
            throw stopping;
        }
    }

    static void commitFailed(Exception failure) {
        if (failure != null) say("commit-failed " + failure.getClass().getSimpleName());
    }

    static class Rebalances implements ConsumerRebalanceListener {
        public void onPartitionsAssigned(Collection<TopicPartition> added) {
            say("assigned %s generation=%d owns=%s".formatted(list(added), consumer.groupMetadata().generationId(), list(consumer.assignment())));
            added.forEach(partition -> unread.put(partition, -1L));
        }
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) { say("revoked " + list(partitions)); }
        public void onPartitionsLost(Collection<TopicPartition> partitions) { say("lost " + list(partitions)); }
    }

    /** An interceptor is the only way to see the commits that poll() and close() make by themselves. */
    public static class Commits implements ConsumerInterceptor<String, String> {
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {
            if (!offsets.isEmpty()) say("committed " + list(offsets));
        }
        public ConsumerRecords<String, String> onConsume(ConsumerRecords<String, String> records) { return records; }
        public void configure(Map<String, ?> settings) {}
        public void close() {}
    }

    /** Works out what the client does not tell: where each new partition started, and how many fetches had records. */
    static void observe(ConsumerRecords<String, String> records) {
        unread.keySet().retainAll(consumer.assignment());
        unread.replaceAll((partition, announced) -> {
            try {
                List<ConsumerRecord<String, String>> first = records.records(partition);
                long offset = first.isEmpty() ? consumer.position(partition, Duration.ZERO) : first.get(0).offset();
                if (offset != announced) say("starts " + partition + " offset=" + offset);
                return offset;
            } catch (TimeoutException notKnownYet) {
                return announced;
            }
        });
        unread.keySet().removeAll(records.partitions());
        // This metric rises only when the last record of a fetch has been handed out.
        consumer.metrics().forEach((name, metric) -> {
            if (name.name().equals("records-consumed-total") && !name.tags().containsKey("topic")
                    && (double) metric.metricValue() > recordsInFinishedFetches) {
                recordsInFinishedFetches = (double) metric.metricValue();
                fetches++;
            }
        });
    }

    public static void main(String[] args) throws Exception {
        System.setOut(new java.io.PrintStream(System.out, true, StandardCharsets.UTF_8));
        Map<String, Object> settings = settings(args);
        if (!flags.containsKey("--topic")) {
            Transactions.write(settings);
            return;
        }
        consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());

        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            closing = true;
            consumer.wakeup(); // the one method that another thread may call
            try { main.join(); } catch (InterruptedException ignored) { /* the JVM is ending anyway */ }
        }));
        try {
            if (copies()) Transactions.copy(settings, flags.get("--topic"), number("--max-records"));
            else run(flags.get("--topic"), flags.get("--commit"), number("--max-records"));
        } catch (WakeupException stopping) {
            // SIGTERM or Ctrl-C
        } catch (KafkaException failure) {
            consumer.close();
            fail(failure);
        }
        consumer.close();
        say("totals records=%d polls=%d fetches=%d".formatted(processed, polls, fetches + (processed > recordsInFinishedFetches ? 1 : 0)));
        say("closed");
    }

    static void fail(Throwable failure) {
        say("failed " + failure.getClass().getSimpleName() + ": " + failure.getMessage());
        Runtime.getRuntime().halt(1);
    }

    static boolean copies() { return !flags.get("--copy-to").isEmpty(); }

    static Map<String, Object> settings(String[] args) {
        Map<String, Object> settings = new HashMap<>();
        for (int i = 0; i < args.length; i += 2) {
            boolean known = flags.containsKey(args[i]) || args[i].matches("--(bootstrap-server|topic|group|command-property)");
            if (!known || i + 1 == args.length) throw new IllegalArgumentException(args[i] + " is not an option with a value");
            flags.put(args[i], args[i + 1]);
            String[] pair = args[i + 1].split("=", 2);
            if (args[i].equals("--command-property")) settings.put(pair[0], pair[1]);
        }
        settings.put("bootstrap.servers", flags.get("--bootstrap-server"));
        settings.putIfAbsent("group.id", flags.get("--group"));
        settings.putIfAbsent("client.id", flags.get("--name"));
        settings.putIfAbsent("enable.auto.commit", flags.get("--commit").isEmpty() && !copies());
        if (copies()) settings.putIfAbsent("isolation.level", "read_committed");
        if (!flags.get("--transactional-id").isEmpty()) settings.putIfAbsent("transactional.id", flags.get("--transactional-id"));
        settings.put("interceptor.classes", List.of(Commits.class));
        return settings;
    }

    static long number(String flag) { return Long.parseLong(flags.get(flag)); }

    static String list(Collection<TopicPartition> partitions) {
        return partitions.isEmpty() ? "-" : partitions.stream().sorted(Comparator.comparing(TopicPartition::partition))
            .map(TopicPartition::toString).collect(Collectors.joining(","));
    }

    static String list(Map<TopicPartition, OffsetAndMetadata> offsets) {
        return offsets.keySet().stream().sorted(Comparator.comparing(TopicPartition::partition))
            .map(partition -> partition + "=" + offsets.get(partition).offset()).collect(Collectors.joining(","));
    }

    static void say(String event) {
        System.out.println(LocalTime.now().format(DateTimeFormatter.ofPattern("HH:mm:ss.SSS")) + " " + flags.get("--name") + " " + event);
    }
}
