package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import glassbroker.Glassbroker;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.bean.override.convention.TestBean;

/** The application against a real broker. */
@SpringBootTest
@DirtiesContext // Spring would keep the listener for other classes, after its broker has gone
@ExtendWith(OutputCaptureExtension.class)
class OrdersIT {
    @RegisterExtension
    static final Glassbroker kafka = new Glassbroker();

    @DynamicPropertySource
    static void useIt(DynamicPropertyRegistry properties) {
        properties.add("spring.kafka.bootstrap-servers", kafka::bootstrapServers);
    }

    /** Nobody types here. */
    @TestBean(name = "sendInput")
    ApplicationRunner sendInput;

    static ApplicationRunner sendInput() {
        return arguments -> {};
    }

    @Autowired
    KafkaTemplate<String, String> template;

    @Test
    void oneCustomersOrdersArriveInOrderThroughARestart(CapturedOutput output) throws Exception {
        template.send("orders", "kim", "two coffees").join();

        kafka.stop();
        kafka.start();
        template.send("orders", "kim", "one tea").join();

        await().atMost(Duration.ofMinutes(2)).untilAsserted(() ->
                assertThat(output.getOut()).containsSubsequence("offset 0: kim two coffees", "offset 1: kim one tea"));
    }
}
