package io.spillway.interop.calls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.spillway.interop.calls.Cases.Case;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Makes the same JMS calls on ActiveMQ Classic, Artemis and Spillway. Spillway must {@linkplain
 * Outcome#agreesWith agree with a peer}, unless the case is among the {@link Differences}.
 */
@Tag("slow")
class SameCallsTest {
  private static final List<Provider> PROVIDERS = new ArrayList<>();
  private static final ExecutorService THREADS = Executors.newCachedThreadPool();
  private static final AtomicInteger NUMBER = new AtomicInteger();

  @BeforeAll
  static void startBrokers(@TempDir Path directory) throws Exception {
    PROVIDERS.add(Provider.classic(directory.resolve("classic")));
    PROVIDERS.add(Provider.artemis(directory.resolve("artemis")));
    PROVIDERS.add(Provider.embeddedSpillway());
    PROVIDERS.add(Provider.remoteSpillway());
  }

  @AfterAll
  static void stopBrokers() throws Exception {
    THREADS.shutdownNow();
    for (Provider provider : PROVIDERS) {
      provider.broker().close();
    }
  }

  @TestFactory
  Stream<DynamicTest> headersAndPropertiesBehaveAsInAPeer() {
    return compare(PropertyCases.table());
  }

  @TestFactory
  Stream<DynamicTest> bodiesBehaveAsInAPeer() {
    return compare(BodyCases.table());
  }

  @TestFactory
  Stream<DynamicTest> selectorsBehaveAsInAPeer() {
    return compare(SelectorCases.table());
  }

  @TestFactory
  Stream<DynamicTest> destinationsBehaveAsInAPeer() {
    return compare(DestinationCases.table());
  }

  @TestFactory
  Stream<DynamicTest> connectionsAndSessionsBehaveAsInAPeer() {
    return compare(SessionCases.table());
  }

  @TestFactory
  Stream<DynamicTest> deliveryBehavesAsInAPeer() {
    return compare(DeliveryCases.table());
  }

  @TestFactory
  Stream<DynamicTest> theManualsTableOfDefaultsIsTrue() {
    return DefaultCases.table().stream()
        .map(
            row ->
                dynamicTest(
                    row.calls().name(),
                    () ->
                        assertThat(runEverywhere(row.calls()))
                            .as(row.calls().name())
                            .extracting(Outcome::text)
                            .containsExactly(
                                row.classic(), row.artemis(), row.ours(), row.ours())));
  }

  private static Stream<DynamicTest> compare(Cases table) {
    return table.all().stream().map(one -> dynamicTest(one.name(), () -> compare(one)));
  }

  private static void compare(Case one) throws Exception {
    List<Outcome> outcomes = runEverywhere(one);
    Outcome classic = outcomes.get(one.model() == Cases.Model.ARTEMIS ? 1 : 0);
    Outcome artemis = outcomes.get(one.model() == Cases.Model.CLASSIC ? 0 : 1);
    Outcome ours = outcomes.get(2);
    String report =
        "%s: Classic gives %s, Artemis %s, Spillway %s"
            .formatted(one.name(), outcomes.get(0), outcomes.get(1), ours);
    assertThat(outcomes.get(3)).as("over TCP, %s", report).isEqualTo(ours);
    Differences.Difference listed = Differences.of(one.name());
    if (listed == null) {
      assertThat(ours.agreesWith(classic, artemis)).as(report).isTrue();
    } else {
      assertThat(ours.text()).as("%s. %s", report, listed.reason()).isEqualTo(listed.ours());
      assertThat(ours.agreesWith(classic, artemis)).as("Listed, but %s", report).isFalse();
    }
  }

  /** All at once, since some cases wait. */
  private static List<Outcome> runEverywhere(Case one) throws Exception {
    String name = "case" + NUMBER.incrementAndGet();
    List<Callable<Outcome>> runs = new ArrayList<>();
    for (Provider provider : PROVIDERS) {
      runs.add(() -> run(one, provider, name));
    }
    List<Outcome> outcomes = new ArrayList<>();
    for (Future<Outcome> run : THREADS.invokeAll(runs, 1, TimeUnit.MINUTES)) {
      outcomes.add(run.get());
    }
    return outcomes;
  }

  private static Outcome run(Case one, Provider provider, String name) throws Exception {
    var client = new Client(provider.factory(), name);
    try {
      return Outcome.of(one.calls(), client);
    } catch (AssertionError e) {
      throw new AssertionError(one.name() + ", on " + provider.name(), e);
    } finally {
      client.close();
    }
  }
}
