package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.link.BodyUpload;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.BrokerLink;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.BodyPointer;
import io.spillway.message.BodyType;
import io.spillway.message.MessageBuilder;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the broker interface does with an upload that goes wrong, or a pointer that is false. */
@Tag("in-process")
class BodyUploadTest extends BrokerFixture {
  private static final Address QUEUE = Address.queue("q");
  private static final byte[] PIECE = new byte[100 << 10];

  private BrokerLink link;

  private BodyUpload begin(String options) {
    start(options);
    link = broker.connect(null, null, failure -> {});
    BodyUpload upload = link.bodies().upload(QUEUE, true);
    write(upload).join();
    return upload;
  }

  private static CompletableFuture<Void> write(BodyUpload upload) {
    return upload.write(PIECE, 0, PIECE.length);
  }

  @Test
  void oneThatPassesItsLimitLeavesNoFile() throws IOException {
    BodyUpload upload = begin("maxStreamSize=150KB");

    assertFails(write(upload), Reason.NO_ROOM, "maxStreamSize=150KB");
    assertFails(upload.finish(), Reason.NO_ROOM, "maxStreamSize=150KB");
    assertThat(filesIn("bodies")).isEmpty();
  }

  @Test
  void oneThatItsQueueCouldNeverHoldIsRefusedEarly() throws IOException {
    BodyUpload upload = begin("queues=q&maxBytes=150KB");

    assertFails(write(upload), Reason.NO_ROOM, "maxBytes=150KB");
    assertThat(filesIn("bodies")).isEmpty();
  }

  @Test
  void oneThatMeetsTheDiskFloorLeavesNoFile() throws IOException {
    BodyUpload upload = begin("sendTimeout=0");
    disk.setUsableBytes(1 << 20);
    pass(2000);

    assertFails(write(upload), Reason.NO_ROOM, "diskFloor");
    assertThat(filesIn("bodies")).isEmpty();
  }

  @Test
  void oneWhoseSyncFailsLeavesNoFile() throws IOException {
    BodyUpload upload = begin("");
    disk.failSyncs();

    assertFails(upload.finish(), Reason.UNAVAILABLE, "Input/output error");
    assertThat(filesIn("bodies")).isEmpty();
  }

  @Test
  void oneThatStallsIsDroppedAndOneThatIsSlowIsNot() throws IOException {
    BodyUpload upload = begin("streamTimeout=10s");
    for (int i = 0; i < 3; i++) {
      pass(8000);
      write(upload).join();
    }

    pass(11_000);

    assertFails(upload.finish(), Reason.NO_ROOM, "streamTimeout=10s");
    eventually().until(() -> filesIn("bodies").isEmpty());
  }

  @Test
  void aClosedConnectionDropsItsUploads() throws IOException {
    begin("").finish().join();
    write(link.bodies().upload(QUEUE, true)).join();
    idle();
    assertThat(filesIn("bodies")).hasSize(2);

    link.close();
    idle();

    assertThat(filesIn("bodies")).isEmpty();
  }

  @Test
  void onlyATruePointerCanBeSentOrRead() {
    BodyUpload upload = begin("");
    BodyPointer body = upload.finish().join();
    assertGone(new BodyPointer(UUID.randomUUID(), body.length()));
    assertGone(new BodyPointer(body.id(), body.length() - 1));
    send(body);
    upload.close();
    assertGone(new BodyPointer(body.id(), body.length() + 1));
    send(body);

    assertThat(depth("q")).isEqualTo(2);
    assertFails(
        link.bodies().read(body, body.length(), new byte[1], 0, 1), Reason.ILLEGAL_STATE, "has no");
  }

  @AfterEach
  void noBodyFileIsLeftOpen() {
    eventually().until(() -> OpenFiles.under(directory.resolve("bodies")).isEmpty());
  }

  private void assertGone(BodyPointer body) {
    assertFails(link.bodies().read(body, 0, new byte[1], 0, 1), Reason.BODY_GONE, "no longer");
    assertThatThrownBy(() -> send(body))
        .isInstanceOfSatisfying(
            BrokerException.class, e -> assertThat(e.reason()).isEqualTo(Reason.BODY_GONE));
  }

  private void send(BodyPointer body) {
    var message = new MessageBuilder(QUEUE).body(Body.pointer(BodyType.BYTES, body));
    link.openSession(SessionLink.Mode.DIRECT).send(QUEUE, message.build()).await();
  }

  private static void assertFails(CompletableFuture<?> call, Reason reason, String text) {
    assertThatThrownBy(call::join)
        .cause()
        .hasMessageContaining(text)
        .isInstanceOfSatisfying(
            BrokerException.class, e -> assertThat(e.reason()).isEqualTo(reason));
  }
}
