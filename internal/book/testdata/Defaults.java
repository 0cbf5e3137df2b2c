import java.util.List;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Prints the defaults of Kafka's producer and consumer as client_settings.txt writes them. */
public class Defaults {
    public static void main(String[] arguments) {
        var names = new TreeSet<>(ProducerConfig.configNames());
        names.addAll(ConsumerConfig.configNames());
        for (String name : names) {
            String producer = defaultOf(ProducerConfig.configDef(), name);
            String consumer = defaultOf(ConsumerConfig.configDef(), name);
            String both = producer + " (producer), " + consumer + " (consumer)";
            String one = producer == null ? consumer : producer;
            System.out.println(name + " = " + (consumer == null || consumer.equals(one) ? one : both));
        }
    }

    static String defaultOf(ConfigDef client, String name) {
        var key = client.configKeys().get(name);
        if (key == null) {
            return null;
        }
        if (!key.hasDefault()) {
            return "required";
        }
        String text = key.defaultValue == null ? "" : key.defaultValue.toString();
        if (key.defaultValue instanceof List<?> classes) {
            text = classes.stream().map(item -> item.toString().replaceAll(".*\\.", "")).collect(Collectors.joining(", "));
        }
        return text.isEmpty() ? "unset" : text;
    }
}
