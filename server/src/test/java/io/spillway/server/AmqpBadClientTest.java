package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnknownDescribedType;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Open;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A frame that breaks a rule or a limit gets AMQP's own error, and costs no other client anything.
 */
class AmqpBadClientTest extends AmqpFixture {
  private static final byte[] NOTHING = {};

  private interface Fault {
    void commit(RawAmqpClient client) throws IOException;
  }

  private static void assertClosed(RawAmqpClient client, Fault fault, String cause)
      throws IOException {
    fault.commit(client);
    ErrorCondition error = client.expectClose();
    assertThat(error.getCondition()).isEqualTo(ConnectionError.FRAMING_ERROR);
    assertThat(error.getDescription()).contains(cause);
  }

  private static Object nested(int levels) {
    return levels == 0 ? 1 : List.of(nested(levels - 1));
  }

  @Test
  void aBadFrameEndsOnlyItsConnection() throws Exception {
    start("");
    RawAmqpClient good = raw();
    good.sender(0, "q");
    HexFormat hex = HexFormat.of();
    assertClosed(raw(), bad -> bad.write(hex.parseHex("7fffffff02000000")), "2147483647 bytes");
    assertClosed(
        raw(), bad -> bad.writeFrame(hex.parseHex("f0000000057fffffff40"), NOTHING), "count");
    assertClosed(raw(), bad -> bad.writeFrame(RawAmqpClient.encode(nested(17)), NOTHING), "nested");
    assertClosed(raw(), bad -> bad.writeFrame(hex.parseHex("005312c0020141"), NOTHING), "decoded");
    assertClosed(raw(), bad -> bad.transfer(bad.delivery(9), NOTHING), "handle 9");

    assertThat(good.deliver(0, new AmqpValue<>("fine"))).isEqualTo(Accepted.getInstance());
  }

  @Test
  void beforeTheLoginFramesAreSmallAndOtherVersionsAreToldOurs() throws Exception {
    start("");
    Map<String, String> causes =
        Map.of("414d5150000100000000100102000000", "4097 bytes", "414d515000000901", "not 0-9-1");
    for (var cause : causes.entrySet()) {
      RawAmqpClient client = closeLater(new RawAmqpClient(listener.port()));
      client.write(HexFormat.of().parseHex(cause.getKey()));
      client.expectHeader();
      assertThat(client.expectClose().getDescription()).contains(cause.getValue());
    }
  }

  @Test
  void aBadMessageIsRejectedAndItsLinkGoesOn() throws Exception {
    start("");
    RawAmqpClient client = raw();
    client.sender(0, new Target());
    var addressed = new org.apache.qpid.protonj2.types.messaging.Properties().setTo("q");
    var deep = (Rejected) client.deliver(0, addressed, new AmqpValue<>(nested(102)));
    assertThat(deep.getError().getCondition()).isEqualTo(AmqpError.DECODE_ERROR);
    var lost = (Rejected) client.deliver(0, new AmqpValue<>("nowhere"));
    assertThat(lost.getError().getCondition()).isEqualTo(AmqpError.NOT_FOUND);
    assertThat(client.deliver(0, addressed, new AmqpValue<>("x")))
        .isEqualTo(Accepted.getInstance());

    // A message that is settled already can have no outcome, so the link says it.
    client.transfer(client.delivery(0).setSettled(true), RawAmqpClient.encode(new AmqpValue<>(1)));
    assertThat(client.expect(Detach.class).getError().getCondition())
        .isEqualTo(AmqpError.NOT_FOUND);
  }

  @Test
  void aFilterThatIsNotSupportedIsRefused() throws Exception {
    start("");
    RawAmqpClient client = raw();
    Attach attach = RawAmqpClient.receiving(0, "q");
    var binding = Symbol.valueOf("apache.org:legacy-amqp-topic-binding:string");
    attach.getSource().setFilter(Map.of(binding, new UnknownDescribedType(binding, "a.#")));
    assertThat(client.attach(attach).getSource()).isNull();
    assertThat(client.expect(Detach.class).getError().getDescription()).contains("not supported");
  }

  @Test
  @Tag("slow")
  void aSilentClientGetsItsHeartbeatsAndIsThenDropped() throws Exception {
    start("heartbeatTimeout=1s");
    RawAmqpClient client = closeLater(new RawAmqpClient(listener.port()));
    client.open(new Open().setIdleTimeout(100));
    assertThat(client.readFrame()).as("a heartbeat").isNull();
    assertThat(client.expectClose().getDescription()).contains("heartbeatTimeout");
  }

  @Test
  void aClientPastTheLimitOnConnectionsIsToldSo() throws Exception {
    start("maxConnections=1");
    raw();
    ErrorCondition error = closeLater(new RawAmqpClient(listener.port())).open().expectClose();
    assertThat(error.getCondition()).isEqualTo(AmqpError.RESOURCE_LIMIT_EXCEEDED);
    assertThat(error.getDescription()).contains("maxConnections");
  }
}
