package io.spillway.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each example as its users do: in a JVM of its own, which has to exit by itself. */
@Tag("slow")
class ExamplesTest {
  @TempDir Path directory;

  @Test
  void ordersSentByOneProgramAreReceivedOnceByALaterOne() throws Exception {
    assertThat(run(Producer.class, "tea", "cake")).containsExactly("Sent tea", "Sent cake");
    assertThat(run(Consumer.class))
        .containsExactly("Received tea", "Received cake", "The queue is empty");
    assertThat(run(Consumer.class)).containsExactly("The queue is empty");
  }

  @Test
  void eachSubscriberGetsWhatItAskedFor() throws Exception {
    assertThat(run(PublishSubscribe.class))
        .containsExactly("Alert: scones at 4.20", "Ledger: tea at 2.50", "Ledger: scones at 4.20");
  }

  @Test
  void aRequestIsAnswered() throws Exception {
    assertThat(run(RequestReply.class)).containsExactly("Reply: tea costs 2.50");
  }

  @Test
  void theRowAndTheMessageShareOneFate() throws Exception {
    assertThat(run(DatabaseAndQueue.class))
        .containsExactly("In the database: tea", "On the queue: tea");
  }

  @Test
  void theDemoLosesNothingWithMoreMessagesThanItsHeapHolds() throws Exception {
    assertThat(run(Demo.class, "100000")).anyMatch(line -> line.endsWith("Nothing was lost."));
  }

  private List<String> run(Class<?> example, String... args) throws Exception {
    List<String> arguments =
        new ArrayList<>(List.of("-cp", System.getProperty("java.class.path"), example.getName()));
    arguments.addAll(List.of(args));
    return Jvm.run(directory, arguments);
  }
}
