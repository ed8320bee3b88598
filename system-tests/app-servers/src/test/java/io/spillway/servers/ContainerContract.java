package io.spillway.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the adapter must do in every server, with an embedded broker or a remote one. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ContainerContract {
  static final String EMBEDDED = "vm://shop?dataDir=broker&memoryLimit=32MB";

  private final Product product;
  private AppServer server;

  ContainerContract(Product product) {
    this.product = product;
  }

  public AppServer server() {
    return server;
  }

  String brokerUrl() throws IOException {
    return EMBEDDED;
  }

  @BeforeAll
  void start() throws IOException {
    server = new AppServer(product, brokerUrl(), "probe");
    server.start();
  }

  @AfterAll
  void stop() throws IOException {
    if (server != null) {
      server.close();
      // An embedded broker must outlast the beans, and close before its classes are taken away.
      assertThat(server.process().output())
          .doesNotContain("The broker has been closed", "spillway-shutdown")
          .as("WildFly knows each activation property")
          .doesNotContain("WFLYEJB0006");
    }
  }

  @Test
  void aBeanAnswersThroughItsInjectedContext() throws Exception {
    server.post("orders?item=tea");

    assertThat(nextInvoice()).isEqualTo("Invoice for tea, on delivery 1");
  }

  @Test
  void aRollbackTakesTheAnswerBackAndRedelivers() throws Exception {
    server.post("orders?item=fragile-vase");

    assertThat(nextInvoice()).isEqualTo("Invoice for fragile-vase, on delivery 2");
    assertThat(server.post("invoices")).isEqualTo("No invoice");
  }

  @Test
  void concurrentDeliveriesEachCommitOnce() throws Exception {
    List<String> expected = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      String item = (i % 4 == 0 ? "fragile-" : "plain-") + i;
      server.post("orders?item=" + item);
      expected.add("Invoice for " + item + ", on delivery " + (i % 4 == 0 ? 2 : 1));
    }

    assertThat(Stream.generate(this::nextInvoice).limit(100))
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(server.post("invoices")).isEqualTo("No invoice");
  }

  @Test
  void anInjectedContextServesOneRequestAfterAnother() throws Exception {
    server.post("probe/send?queue=requests&text=a");
    server.post("probe/send?queue=requests&text=b");

    assertThat(server.post("probe/drain?queue=requests")).isEqualTo("[a, b]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"xa", "local"})
  void aSessionFollowsOneUserTransactionAfterAnother(String factory) throws Exception {
    assertThat(server.post("probe/" + factory)).isEqualTo("[committed]");
  }

  @Test
  void aKeptSessionFollowsOneContainerTransactionAfterAnother() throws Exception {
    assertThat(server.post("probe/kept")).isEqualTo("[first, third]");
  }

  @Test
  void nothingEscapesATransactionThatHasTimedOut() throws Exception {
    assertThat(server.post("probe/timeout")).isEqualTo("[]");
  }

  @Test
  void aDurableSubscriberUsesResourcesDefinedByAnnotations() throws Exception {
    assertThat(server.post("probe/publish")).isEqualTo("news");

    assertThat(server.awaitOtherThan("[]", "probe/drain?queue=read")).isEqualTo("[flood]");
  }

  @Test
  void aBeanWithNoTransactionIsCalledAgainAfterItThrows() throws Exception {
    assertThat(server.post("probe/reply")).isEqualTo("hello again");
  }

  @Test
  void aBeanFollowsARedeliveryPolicyInActiveMqsProperties() throws Exception {
    server.post("probe/send?queue=refused&text=poison");

    assertThat(server.awaitOtherThan("[]", "probe/drain?queue=DLQ")).isEqualTo("[poison]");
    assertThat(server.post("probe/drain?queue=attempts")).isEqualTo("[attempt, attempt, attempt]");
  }

  @Test
  void whatTheSpecificationForbidsIsRefused() throws Exception {
    assertThat(server.post("probe/restrictions"))
        .isEqualTo("[createContext, setClientID, setExceptionListener, setMessageListener, stop]");
  }

  String nextInvoice() {
    return server.awaitOtherThan("No invoice", "invoices");
  }
}
