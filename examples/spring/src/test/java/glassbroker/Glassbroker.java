package glassbroker;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestWatcher;

/**
 * A real broker for the tests of one class. Copy this file: it needs only JUnit 5 or later.
 *
 * <pre>
 * &#64;RegisterExtension
 * static final Glassbroker kafka = new Glassbroker().setting("num.partitions", "3");
 * </pre>
 *
 * It runs the program that the system property {@code glass} names, or else {@code glass} on
 * the PATH. The broker listens on a free loopback port, and its data is in a temporary folder.
 */
public final class Glassbroker implements BeforeAllCallback, TestWatcher {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String HOST = "127.0.0.1";
    private static final int SHOWN_LINES = 100;

    // These spare the first group the wait for more members, and for 50 partitions.
    private final List<String> settings =
            new ArrayList<>(List.of("group.initial.rebalance.delay.ms=0", "offsets.topic.num.partitions=1"));

    private Path folder;
    private int port;
    private DatagramSocket portLock;
    private volatile Process process;

    /** Adds a line of server.properties, from the next start on. */
    public Glassbroker setting(String name, String value) {
        settings.add(name + "=" + value);
        return this;
    }

    /** The value of bootstrap.servers. It stays the same when the broker starts again. */
    public String bootstrapServers() {
        requireRegistered();
        return HOST + ":" + port;
    }

    /** Starts the broker again with its data, and returns when it serves. */
    public void start() throws IOException, InterruptedException {
        requireRegistered();
        if (process != null && process.isAlive()) {
            return;
        }
        process = command().start();
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!log().contains("] started: ")) {
            if (!process.isAlive() || Instant.now().isAfter(deadline)) {
                kill();
                throw new IllegalStateException("The broker did not start:\n" + log());
            }
            Thread.sleep(2);
        }
    }

    /** Shuts the broker down in good order. */
    public void stop() throws InterruptedException {
        requireRegistered();
        process.destroy();
        if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            kill();
            throw new IllegalStateException("The broker did not stop within " + PATIENCE);
        }
    }

    /** Ends the broker as kill -9 does. */
    public void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    /** What the broker has logged since it last started. */
    public String log() throws IOException {
        requireRegistered();
        return new String(Files.readAllBytes(folder.resolve("console.log")), StandardCharsets.UTF_8);
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException, InterruptedException {
        if (folder != null) {
            return; // a @Nested class shares the broker of the class around it
        }
        reservePort();
        folder = Files.createTempDirectory("glassbroker");
        // JUnit closes a store after every afterAll, so Spring's clients stop before the broker.
        context.getStore(ExtensionContext.Namespace.create(this)).put("cleanup", new Cleanup());
        start();
    }

    @Override
    public void testFailed(ExtensionContext context, Throwable cause) {
        try {
            List<String> lines = log().lines().toList();
            System.err.println("The end of the broker's log:");
            lines.stream().skip(Math.max(0, lines.size() - SHOWN_LINES)).forEach(System.err::println);
        } catch (IOException unreadable) {
            cause.addSuppressed(unreadable);
        }
    }

    private void requireRegistered() {
        if (folder == null) {
            throw new IllegalStateException("There is no broker yet: put @RegisterExtension on a static field");
        }
    }

    private ProcessBuilder command() {
        var words = new ArrayList<>(List.of(System.getProperty("glass", "glass"), "server-start"));
        var all = new ArrayList<>(settings);
        all.add("listeners=PLAINTEXT://" + bootstrapServers());
        all.add("log.dirs=" + folder.resolve("data"));
        all.forEach(setting -> words.addAll(List.of("--override", setting)));

        var command = new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(folder.resolve("console.log").toFile());
        // The broker would take for its own settings the variables that are meant for clients.
        command.environment().keySet().removeIf(name -> name.startsWith("KAFKA_") || name.equals("CLUSTER_ID"));
        command.environment().put("LOG_DIR", folder.toString());
        return command;
    }

    /**
     * Takes a port below those that the kernel gives to outgoing connections, so that it is still
     * free after a stop. Whoever holds the UDP port 10,000 above it owns it, as in glasstest.
     */
    private void reservePort() throws IOException {
        InetAddress loopback = InetAddress.getByName(HOST);
        for (int attempt = 1; ; attempt++) {
            port = ThreadLocalRandom.current().nextInt(10_000, 19_000);
            try (var free = new ServerSocket(port, 1, loopback)) {
                portLock = new DatagramSocket(free.getLocalPort() + 10_000, loopback);
                return;
            } catch (IOException taken) {
                if (attempt == 100) {
                    throw taken;
                }
            }
        }
    }

    // JUnit closes a CloseableResource up to 5.12, and an AutoCloseable since.
    @SuppressWarnings("deprecation")
    private final class Cleanup implements AutoCloseable, ExtensionContext.Store.CloseableResource {
        private final Thread onInterrupt = new Thread(Glassbroker.this::kill);

        Cleanup() {
            Runtime.getRuntime().addShutdownHook(onInterrupt);
        }

        @Override
        public void close() throws IOException {
            kill();
            Runtime.getRuntime().removeShutdownHook(onInterrupt);
            portLock.close();
            try (var files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
            folder = null;
        }
    }
}
