package example;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.context.annotation.Profile;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.stereotype.Component;

@Component
@Profile("retry-topics")
class ShippingWithRetryTopics {
    private final Warehouse warehouse = new Warehouse();

    @RetryableTopic(attempts = "3", backOff = @BackOff(delay = 2000), numPartitions = "2")
    @KafkaListener(topics = "orders", groupId = "shipping")
    void receive(ConsumerRecord<String, Order> record) {
        warehouse.ship(record);
    }
}
