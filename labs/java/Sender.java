import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.StringSerializer;

/** The twin of `glass sender` on the official Java client: the same flags and the same lines. */
public class Sender {
    static final Map<String, String> flags = new HashMap<>(Map.of("--record-size", "0"));
    static volatile boolean failed;

    public static void main(String[] args) {
        System.setOut(new PrintStream(System.out, true, StandardCharsets.UTF_8));
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var producer = new KafkaProducer<>(settings(args), new StringSerializer(), new StringSerializer());
        input.lines().forEach(line -> send(producer, line));
        if (!flags.containsKey("--no-close")) {
            producer.close(); // sends what is waiting, and waits for the answers
            System.out.println("closed");
        }
        if (failed) System.exit(1);
    }

    static void send(Producer<String, String> producer, String line) {
        long start = System.nanoTime();
        producer.send(record(line), (place, failure) -> {
            if (failure == null) say("callback", line, start, written(place));
            else say("callback", line, start, failed(failure));
        });
        say("send", line, start, "returned");
    }

    static ProducerRecord<String, String> record(String line) {
        int colon = line.indexOf(':');
        String key = colon < 0 ? null : line.substring(0, colon);
        String value = line.substring(colon + 1);
        int padding = Integer.parseInt(flags.get("--record-size")) - value.getBytes(StandardCharsets.UTF_8).length;
        return new ProducerRecord<>(flags.get("--topic"), key, value + " ".repeat(Math.max(0, padding)));
    }

    static String written(RecordMetadata place) {
        return "written " + place.topic() + "-" + place.partition() + " offset=" + place.offset();
    }

    static String failed(Exception failure) {
        failed = true;
        return "failed " + failure.getClass().getSimpleName() + ": " + failure.getMessage();
    }

    static void say(String who, String line, long start, String what) {
        System.out.println(who + " " + line + " ms=" + (System.nanoTime() - start) / 1_000_000 + " " + what);
    }

    static Map<String, Object> settings(String[] args) {
        Map<String, Object> settings = new HashMap<>(Map.of("client.id", "sender"));
        for (Iterator<String> words = List.of(args).iterator(); words.hasNext(); ) {
            String flag = words.next();
            boolean hasValue = flag.matches("--(bootstrap-server|topic|record-size|command-property)") && words.hasNext();
            if (!hasValue && !flag.equals("--no-close")) throw new IllegalArgumentException(flag + " is not an option, or lacks its value");
            flags.put(flag, hasValue ? words.next() : "");
            String[] pair = flags.get(flag).split("=", 2);
            if (flag.equals("--command-property")) settings.put(pair[0], pair[1]);
        }
        settings.put("bootstrap.servers", flags.get("--bootstrap-server"));
        return settings;
    }
}
