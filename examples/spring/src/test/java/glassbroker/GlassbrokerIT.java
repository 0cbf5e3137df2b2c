package glassbroker;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The extension itself. */
class GlassbrokerIT {
    @RegisterExtension
    static final Glassbroker kafka = new Glassbroker();

    static boolean answers() {
        URI address = URI.create("kafka://" + kafka.bootstrapServers());
        try (var socket = new Socket(address.getHost(), address.getPort())) {
            return socket.isConnected();
        } catch (IOException refused) {
            return false;
        }
    }

    @Test
    void aKilledBrokerReturnsWithItsAddressAndItsFolder() throws Exception {
        kafka.kill();
        assertFalse(answers());
        kafka.start();
        assertTrue(answers());
        assertFalse(kafka.log().contains("folder-formatted"));
    }

    @Test
    void aBadSettingIsExplained() throws Exception {
        kafka.stop();
        var failure = assertThrows(IllegalStateException.class, kafka.setting("num.partitions", "many")::start);
        assertTrue(failure.getMessage().contains("num.partitions"), failure.getMessage());
        kafka.setting("num.partitions", "1").start();
    }

    @Test
    void aFieldThatIsNotRegisteredSaysSo() {
        assertThrows(IllegalStateException.class, new Glassbroker()::bootstrapServers);
    }

    @Nested
    class Inside {
        @Test
        void theBrokerIsTheSame() {
            assertTrue(answers());
            assertEquals(1, ProcessHandle.current().children().count());
        }
    }
}
