package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.BrokerAdmin;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSContext;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CopiedIndexTest {
  @Test
  void aBackupOfManySegmentsBuildsItsIndexWithNoWarning(@TempDir Path directory) throws Exception {
    String url = "vm://copied?journalFileSize=64KB&dataDir=" + directory.resolve("data");
    try (var factory = new SpillwayConnectionFactory(url);
        JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED);
        BrokerAdmin admin = factory.createAdmin();
        var log = new CapturedLog()) {
      for (int i = 0; i < 20; i++) {
        jms.createProducer().send(jms.createQueue("q"), new byte[30_000]);
        jms.commit();
      }

      admin.backup(directory.resolve("copy").toString());

      assertThat(log.take()).doesNotContain("rebuilt");
      assertThat(directory.resolve("copy/index/index.pages")).isNotEmptyFile();
    }
  }
}
