import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/** The worker's two ways of writing: transactions from standard input, and a copy of a topic. */
class Transactions {
    static KafkaProducer<String, String> producer;
    static boolean open;

    /** Returns whether the producer has a transactional.id. */
    static boolean connect(Map<String, Object> shared) {
        Map<String, Object> settings = new HashMap<>(shared);
        settings.remove("interceptor.classes");
        settings.values().removeIf(Objects::isNull);
        producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        if (!settings.containsKey("transactional.id")) return false;
        producer.initTransactions();
        Worker.say("initialised " + settings.get("transactional.id"));
        return true;
    }

    static void write(Map<String, Object> settings) throws Exception {
        if (Worker.flags.get("--transactional-id").isEmpty()) throw new IllegalArgumentException("give --topic or --transactional-id");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try {
            connect(settings);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                producer.close(); // this aborts an open transaction
                Worker.say("closed");
            }));
            for (String line; (line = input.readLine()) != null; ) follow(line.strip());
        } catch (KafkaException | IllegalArgumentException failure) {
            if (producer != null) producer.close();
            Worker.fail(failure);
        }
    }

    static void follow(String line) throws InterruptedException {
        if (line.isEmpty()) return;
        if (!open) producer.beginTransaction();
        String[] words = line.split(" ", 2);
        open = words.length == 2;
        if (open) {
            RecordMetadata written = send(new ProducerRecord<>(words[0], words[1]));
            Worker.say("wrote %s-%d offset=%d value=%s".formatted(written.topic(), written.partition(), written.offset(), words[1]));
        } else if (line.equals("commit")) {
            producer.commitTransaction();
            Worker.say("transaction-committed");
        } else if (line.equals("abort")) {
            producer.abortTransaction();
            Worker.say("transaction-aborted");
        } else {
            throw new IllegalArgumentException("\"" + line + "\" is not TOPIC VALUE, commit or abort");
        }
    }

    static void copy(Map<String, Object> settings, String topic, long maxRecords) throws Exception {
        boolean transactional = connect(settings);
        try {
            Worker.consumer.subscribe(List.of(topic), new Worker.Rebalances());
            while (maxRecords == 0 || Worker.processed < maxRecords) {
                ConsumerRecords<String, String> records = Worker.consumer.poll(Duration.ofMillis(100));
                Worker.observe(records);
                if (records.isEmpty()) continue;
                Worker.polls++;
                Worker.say("poll records=" + records.count());
                if (transactional) {
                    Worker.say("transaction-committed " + Worker.list(copyInTransaction(Worker.consumer, records)));
                } else {
                    for (ConsumerRecord<String, String> record : records) copy(record);
                    Worker.commitSync();
                }
            }
        } finally {
            producer.close();
        }
    }

    static Map<TopicPartition, OffsetAndMetadata> copyInTransaction(Consumer<?, ?> consumer, ConsumerRecords<String, String> records)
            throws InterruptedException {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        producer.beginTransaction();
        for (ConsumerRecord<String, String> record : records) {
            copy(record);
            offsets.put(new TopicPartition(record.topic(), record.partition()), new OffsetAndMetadata(record.offset() + 1));
        }
        producer.sendOffsetsToTransaction(offsets, consumer.groupMetadata());
        producer.commitTransaction();
        return offsets;
    }

    static void copy(ConsumerRecord<String, String> record) throws InterruptedException {
        send(new ProducerRecord<>(Worker.flags.get("--copy-to"), record.key(), record.value()));
        Worker.process(record);
    }

    /** Waits for each record, so that a lab knows what is in the log. An application need not: a commit waits for them all. */
    static RecordMetadata send(ProducerRecord<String, String> record) throws InterruptedException {
        try {
            return producer.send(record).get();
        } catch (ExecutionException failure) {
            throw failure.getCause() instanceof KafkaException cause ? cause : new KafkaException(failure.getCause());
        }
    }
}
