package io.spillway.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import jakarta.resource.spi.InvalidPropertyException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActivationPropertiesTest {
  @AutoClose private final Container container = new Container();
  private final Bean bean = new Bean();

  ActivationPropertiesTest() throws Exception {}

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          destinationLookup      | destination=
          destinationType        | destinationType=Mailbox
          acknowledgeMode        | acknowledgeMode=Client-acknowledge
          subscriptionDurability | subscriptionDurability=Forever
          subscriptionDurability | subscriptionDurability=Durable;subscriptionName=s
          subscriptionName       | subscriptionDurability=Durable;destinationType=jakarta.jms.Topic
          messageSelector        | messageSelector=price >
          maxSessions            | maxSessions=0
          maxSessions            | maxSessions=1001
          maxSessions            | maxSession=many
          maxSessions            | maxSessions=99999999999
          useJndi                | useJndi=perhaps
          useJndi                | useJNDI=perhaps
          brokerURL              | brokerURL=http://127.0.0.1
          brokerURL              | brokerURL=vm://other?memoryLimt=1MB
          brokerURL              | brokerURL=vm://other?clientId=everyone
          """)
  void aBadValueFailsTheActivationAndIsNamed(String name, String properties) {
    assertRefused(name, ("destination=q;" + properties).split(";"));
  }

  @Test
  void aNameThatIsTooLongIsNamed() {
    String tooLong = "x".repeat(4097);

    assertRefused("destination", "destination=" + tooLong);
    assertRefused("clientId", "destination=q", "clientId=" + tooLong);
    assertRefused(
        "subscriptionName",
        "destination=t",
        "destinationType=jakarta.jms.Topic",
        "subscriptionName=" + tooLong);
  }

  @Test
  void aLookupOfTheWrongThingIsNamed() throws Exception {
    String queue = Names.bind(queue("q"));

    assertRefused("destinationLookup", "destinationLookup=" + Names.bind("text"));
    assertRefused("destinationLookup", "destinationLookup=" + Names.bind(new AdministeredQueue()));
    assertRefused(
        "destinationType", "destinationLookup=" + queue, "destinationType=jakarta.jms.Topic");
    assertRefused("connectionFactoryLookup", "destination=q", "connectionFactoryLookup=" + queue);
  }

  @Test
  @Tag("slow")
  void aNameThatIsNeverBoundIsNamed() {
    assertRefused("destinationLookup", "destinationLookup=" + Names.newName());
  }

  @Test
  void aClashWithAnotherBeanIsNamed() throws Exception {
    String topic = "destinationType=jakarta.jms.Topic";
    container.deploy(new Bean(), "destination=q", "clientId=c");
    container.deploy(new Bean(), "destination=t", topic, "subscriptionName=s");

    assertRefused("clientId", "destination=q", "clientId=c");
    assertRefused("clientId", "destination=q", "clientID=c");
    assertRefused("subscriptionName", "destination=other", topic, "subscriptionName=s");
  }

  @Test
  void aRefusedBeanLeavesNoConnectionBehind() throws Exception {
    assertRefused("messageSelector", "destination=q", "clientId=c", "messageSelector=(");

    container.deploy(bean, "destination=q", "clientId=c");
    container.send("q", "a");

    assertThat(bean.awaitCalls(1)).containsExactly("a#1");
  }

  @Test
  void aWrongPasswordIsRefusedAndNotShown() throws Exception {
    try (var locked = new Container(Container.newUrl() + "&users.ann=right")) {
      assertThatThrownBy(() -> locked.deploy(bean, "destination=q", "user=ann", "password=guess"))
          .hasMessageStartingWith("Property 'userName'")
          .hasMessageNotContaining("guess");
    }
  }

  @Test
  void valuesWorkAsPeopleWriteThem() throws Exception {
    container.deploy(
        bean,
        "destination=\r\n  " + Names.bind(queue("q")) + "\r\n",
        "useJndi=TRUE",
        "destinationType=javax.jms.Queue",
        "acknowledgeMode=dups-ok-ACKNOWLEDGE ",
        "subscriptionDurability=nondurable",
        "messageSelector= ",
        "maxSessions= 2 ");

    container.send("q", "a");

    assertThat(bean.awaitCalls(1)).containsExactly("a#1");
  }

  @Test
  void aFactoryLookupLeadsToThatFactorysBroker() throws Exception {
    try (var other = new Container();
        Pool pool = other.pool()) {
      container.deploy(
          bean,
          "destinationLookup=" + Names.bind(queue("q")),
          "connectionFactoryLookup=" + Names.bind(pool.factory));

      container.send("q", "here");
      other.send("q", "there");

      assertThat(bean.awaitCalls(1)).containsExactly("there#1");
      assertThat(container.browse("q")).containsExactly("here");
    }
  }

  private static AdministeredQueue queue(String name) throws ReflectiveOperationException {
    return Container.configure(new AdministeredQueue(), "destinationName=" + name);
  }

  private void assertRefused(String name, String... properties) {
    var refusal =
        catchThrowableOfType(
            InvalidPropertyException.class, () -> container.deploy(bean, properties));

    assertThat(refusal).hasMessageStartingWith("Property '" + name + "' ");
    assertThat(refusal.getInvalidPropertyDescriptors()[0].getName()).isEqualTo(name);
  }
}
