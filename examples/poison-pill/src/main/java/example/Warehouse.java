package example;

import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stands for your own work. It never has a piano, and has a cake on every third try. */
class Warehouse {
    private static final Logger log = LoggerFactory.getLogger(Warehouse.class);

    private final AtomicInteger triesForCake = new AtomicInteger();

    void ship(ConsumerRecord<String, Order> record) {
        String item = record.value().item();
        String place = record.topic() + "-" + record.partition() + "@" + record.offset();
        if (!has(item)) {
            log.info("no {} for {} ({})", item, record.key(), place);
            throw new IllegalStateException("out of stock: " + item);
        }
        log.info("shipped {} to {} ({})", item, record.key(), place);
    }

    private boolean has(String item) {
        if ("cake".equals(item)) {
            return triesForCake.incrementAndGet() % 3 == 0;
        }
        return !"piano".equals(item);
    }
}
