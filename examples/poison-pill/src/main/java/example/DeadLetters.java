package example;

import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaProducerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.support.serializer.DelegatingByTypeSerializer;
import org.springframework.kafka.support.serializer.JacksonJsonSerializer;
import org.springframework.util.backoff.FixedBackOff;

@Configuration
@Profile({"dead-letter", "retry-topics"})
class DeadLetters {
    /** Two more tries, a second apart, and then the record is written to orders-dlt. */
    @Bean
    @Profile("dead-letter")
    DefaultErrorHandler errorHandler(KafkaTemplate<?, ?> kafka) {
        var recoverer = new DeadLetterPublishingRecoverer(kafka);
        return new DefaultErrorHandler(recoverer, new FixedBackOff(1000, 2));
    }

    /** A dead letter goes to the partition with the same number, so this topic has as many as orders. */
    @Bean
    NewTopic deadLetterTopic() {
        return TopicBuilder.name("orders-dlt").partitions(2).build();
    }

    /** A record that could not be read is still bytes. As JSON they would be written in Base64. */
    @Bean
    @SuppressWarnings("unchecked")
    DefaultKafkaProducerFactoryCustomizer keepBytesAsTheyCame() {
        var serializer = new DelegatingByTypeSerializer(Map.of(
                byte[].class, new ByteArraySerializer(),
                Order.class, new JacksonJsonSerializer<Order>()));
        return factory -> ((DefaultKafkaProducerFactory<String, Object>) factory).setValueSerializer(serializer);
    }
}
