import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.common.Cluster;

/** Puts a key where librdkafka does by default. */
public class Crc32Partitioner implements Partitioner {
    public int partition(String topic, Object key, byte[] keyBytes, Object value, byte[] valueBytes, Cluster cluster) {
        int count = cluster.partitionCountForTopic(topic);
        if (keyBytes == null) return ThreadLocalRandom.current().nextInt(count);
        CRC32 hash = new CRC32();
        hash.update(keyBytes);
        return (int) (hash.getValue() % count);
    }

    public void configure(Map<String, ?> settings) {}

    public void close() {}
}
