package example;

import org.apache.kafka.clients.admin.NewTopic;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaTemplate;

/** Sends an order for each argument, such as ann:tea, and ships the orders that it reads. */
@SpringBootApplication
public class Shop {
    public static void main(String[] args) {
        SpringApplication.run(Shop.class, args);
    }

    @Bean
    NewTopic orders() {
        return TopicBuilder.name("orders").partitions(2).build();
    }

    @Bean
    ApplicationRunner checkout(KafkaTemplate<String, Order> kafka) {
        return arguments -> {
            for (String argument : arguments.getNonOptionArgs()) {
                String[] parts = argument.split(":", 2);
                if (parts.length < 2) {
                    throw new IllegalArgumentException("Write an order as CUSTOMER:ITEM, not " + argument);
                }
                String customer = parts[0];
                Order order = new Order(parts[1]);
                kafka.send("orders", customer, order).join();
            }
        };
    }
}
