package example;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.context.annotation.Profile;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.stereotype.Component;

@Component
@Profile("!retry-topics")
class Shipping {
    private final Warehouse warehouse = new Warehouse();

    @KafkaListener(topics = "orders")
    void receive(ConsumerRecord<String, Order> record) {
        warehouse.ship(record);
    }
}
