package io.spillway.packaging.application;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.tools.Progress;
import io.spillway.tools.StoreTools;
import jakarta.jms.JMSContext;
import java.nio.file.Path;

/** Uses an embedded broker, the admin API and the store tools. */
public final class EmbeddedClient {
  private EmbeddedClient() {}

  public static void main(String[] args) {
    System.out.println(run(Path.of("data")));
  }

  public static String run(Path dataDir) {
    long depth;
    try (var factory = new SpillwayConnectionFactory("vm://shop")) {
      factory.set("dataDir", dataDir.toString());
      try (JMSContext context = factory.createContext();
          BrokerAdmin admin = factory.createAdmin()) {
        context.createProducer().send(context.createQueue("orders"), "tea");
        depth = admin.queue(QueueRef.named("orders")).depth();
      }
    }
    return "Depth " + depth + ", sound " + StoreTools.check(dataDir, Progress.NONE).isSound();
  }
}
