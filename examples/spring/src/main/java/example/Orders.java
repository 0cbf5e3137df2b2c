package example;

import java.util.Scanner;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaTemplate;

/** Sends each line that you type to a topic, and prints what its listener receives. */
@SpringBootApplication
public class Orders {
    private static final String TOPIC = "orders";

    public static void main(String[] args) {
        SpringApplication.run(Orders.class, args);
    }

    /** Spring creates the topic at the start, unless it is there. */
    @Bean
    NewTopic topic() {
        return TopicBuilder.name(TOPIC).partitions(6).build();
    }

    /** The first word is the key, so one customer's orders stay in one partition, in order. */
    @Bean
    ApplicationRunner sendInput(KafkaTemplate<String, String> kafka) {
        return arguments -> {
            for (var input = new Scanner(System.in); input.hasNext(); ) {
                String customer = input.next();
                String order = input.hasNextLine() ? input.nextLine().strip() : "";
                kafka.send(TOPIC, customer, order).join();
            }
        };
    }

    /** Spring commits once this has returned for every record of a poll. */
    @KafkaListener(topics = TOPIC)
    void receive(ConsumerRecord<String, String> order) {
        System.out.printf("partition %d, offset %d: %s %s%n", order.partition(), order.offset(), order.key(), order.value());
    }
}
