package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.Session;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of the guide to {@code spillway migrate} against ActiveMQ Classic. */
@Tag("slow")
class MigrateGuideTest {
  private static final List<String> QUEUES = List.of("orders", "invoices");

  @TempDir Path directory;

  @Test
  void theGuidesCommandsMoveBothQueues() throws Exception {
    String page = Files.readString(Path.of("../../docs/guides/migrate.md"));
    String target = Migration.targetUrl(directory);
    try (Peer peer = Peer.start(Peer.Kind.CLASSIC, directory.resolve("peer"));
        Connection source = peer.connect("")) {
      Session session = source.createSession(Session.AUTO_ACKNOWLEDGE);
      for (String queue : QUEUES) {
        session.createProducer(session.createQueue(queue)).send(session.createTextMessage(queue));
      }
      String shown = page.split("```properties")[1].split("```")[0];
      assertThat(entries(Files.readString(peer.writeJndiFile(directory.resolve("used")))))
          .containsAllEntriesOf(entries(shown.replace("tcp://localhost:61616", peer.url())));

      // MigrateAllTest and MigrateFollowTest run the commands of the later sections.
      String first = page.split("\n## ")[0];
      for (String command : first.lines().filter(l -> l.startsWith("spillway migrate ")).toList()) {
        // Migration adds the file, the jars and the target that this test has set up.
        String[] arguments =
            Stream.of(command.split(" "))
                .skip(2)
                .filter(word -> !word.matches("--(from|jars|to)=.*"))
                .toArray(String[]::new);
        try (var run = new Migration(directory, peer, target, Migration.peerJars(), arguments)) {
          run.exitsWith(0);
        }
      }
    }

    try (var factory = new SpillwayConnectionFactory(target);
        JMSContext jms = factory.createContext()) {
      for (String queue : QUEUES) {
        assertThat(jms.createConsumer(jms.createQueue(queue)).receiveBodyNoWait(String.class))
            .isEqualTo(queue);
      }
    }
  }

  private static Properties entries(String file) throws Exception {
    var entries = new Properties();
    entries.load(new StringReader(file));
    entries.replaceAll((key, value) -> value.toString().strip());
    return entries;
  }
}
