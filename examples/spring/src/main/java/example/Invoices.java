package example;

import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.stereotype.Component;

/** Writes exactly one invoice for each order. Its settings are in application-exactly-once.properties. */
@Component
@Profile("exactly-once")
class Invoices {
    private static final String TOPIC = "invoices";

    private final KafkaTemplate<String, String> kafka;

    Invoices(KafkaTemplate<String, String> kafka) {
        this.kafka = kafka;
    }

    @Bean
    NewTopic invoicesTopic() {
        return TopicBuilder.name(TOPIC).partitions(6).build();
    }

    /** This may run twice for an order, but the invoice and the order's offset are committed together or not at all. */
    @KafkaListener(topics = "orders", groupId = "billing")
    void bill(ConsumerRecord<String, String> order) {
        kafka.send(TOPIC, order.key(), order.value());
    }
}
