import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * Serves Apache Kafka's MBeans at /metrics, so that a lab reads both brokers in one way:
 * java -javaagent:exporter.jar=HOST:PORT. It stands in for Prometheus's JMX exporter, and
 * gives the names that that does under its example rules for Kafka.
 */
public class JmxExporter {
    private static final MBeanServer BEANS = ManagementFactory.getPlatformMBeanServer();

    public static void premain(String address) throws IOException {
        URI where = URI.create("http://" + address);
        HttpServer server = HttpServer.create(new InetSocketAddress(where.getHost(), where.getPort()), 0);
        server.createContext("/metrics", JmxExporter::serve);
        // The server's thread takes after the one that starts it, and must not keep the JVM alive.
        Thread starter = new Thread(server::start);
        starter.setDaemon(true);
        starter.start();
    }

    private static void serve(HttpExchange exchange) throws IOException {
        StringBuilder page = new StringBuilder();
        for (ObjectName bean : BEANS.queryNames(null, null)) {
            try {
                if (bean.getDomain().startsWith("kafka.") && bean.getKeyProperty("type") != null) {
                    describe(bean, page);
                }
            } catch (JMException | JMRuntimeException gone) {
                // It was removed after it had been listed.
            }
        }
        byte[] bytes = page.toString().getBytes(StandardCharsets.UTF_8);
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4");
            exchange.sendResponseHeaders(200, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }

    private static void describe(ObjectName bean, StringBuilder page) throws JMException {
        for (MBeanAttributeInfo info : BEANS.getMBeanInfo(bean).getAttributes()) {
            Map<String, String> labels = new TreeMap<>(bean.getKeyPropertyList());
            String prefix = bean.getDomain() + "_" + labels.remove("type");
            String rest = rest(labels, info.getName());
            if (rest != null && BEANS.getAttribute(bean, info.getName()) instanceof Number value) {
                page.append(plain(prefix + "_" + rest).toLowerCase(Locale.ROOT)).append('{');
                labels.forEach((label, text) -> page.append(plain(label)).append("=\"").append(escape(text)).append("\","));
                page.append("} ").append(value.doubleValue()).append('\n');
            }
        }
    }

    /** The rest of an attribute's name, or null if it is not served. What is not a label leaves labels. */
    private static String rest(Map<String, String> labels, String attribute) {
        String name = labels.remove("name");
        if (name == null) {
            String keys = labels.toString();
            labels.clear();
            return keys + attribute;
        }
        if (attribute.endsWith("thPercentile")) {
            labels.put("quantile", "0." + attribute.replace("thPercentile", ""));
            return name;
        }
        return switch (attribute) {
            case "Value" -> name;
            case "Count" -> name.contains("PerSec") ? name.replaceFirst("PerSec.*", "_total") : name + "_count";
            case "MeanRate" -> name.contains("Percent") ? name.replaceFirst("Percent.*", "_percent") : null;
            default -> null;
        };
    }

    private static String plain(String name) {
        return name.replaceAll("[^A-Za-z0-9]+", "_");
    }

    private static String escape(String text) {
        return text.replace("\\", "\\\\").replace("\"", "\\\"");
    }
}
