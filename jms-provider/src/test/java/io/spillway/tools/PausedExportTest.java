package io.spillway.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PausedExportTest {
  @TempDir Path directory;

  @Test
  void anExportOfVersionOneIsImported() throws IOException {
    String rest = "\nqueue name=orders\nend queues=1 messages=0\n";
    byte[] old = ("spillway-export version=1" + rest).getBytes(StandardCharsets.UTF_8);
    Path store = directory.resolve("store");
    StoreTools.importInto(store, new ByteArrayInputStream(old), Progress.NONE);
    StoreTools.export(store, directory.resolve("exported"), Progress.NONE);
    assertThat(directory.resolve("exported")).hasContent("spillway-export version=2" + rest);
  }

  @Test
  void anImportedStoreKeepsWhatWasPaused() throws IOException {
    Path written = directory.resolve("written");
    Files.writeString(
        written,
        """
        spillway-export version=2
        queue name=held paused=true
        queue name=flowing
        subscription name=audit topic=prices shared=true noLocal=false paused=true
        end queues=3 messages=0
        """);
    Path store = directory.resolve("store");
    try (InputStream in = Files.newInputStream(written)) {
      StoreTools.importInto(store, in, Progress.NONE);
    }

    StoreTools.export(store, directory.resolve("exported"), Progress.NONE);

    assertThat(directory.resolve("exported")).hasSameTextualContentAs(written);
    try (var factory = new SpillwayConnectionFactory("vm://paused-import?dataDir=" + store);
        JMSContext jms = factory.createContext();
        BrokerAdmin admin = factory.createAdmin()) {
      jms.createProducer().send(jms.createQueue("held"), "waits");
      assertThat(jms.createConsumer(jms.createQueue("held")).receiveNoWait()).isNull();
      assertThat(admin.queue(QueueRef.named("held")).depth()).isOne();
    }
  }
}
