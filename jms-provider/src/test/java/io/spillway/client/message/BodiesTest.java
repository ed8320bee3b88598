package io.spillway.client.message;

import static io.spillway.client.message.Loopback.MESSAGES;
import static io.spillway.client.message.Loopback.passed;
import static io.spillway.client.message.Loopback.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.message.EncodedMessage;
import jakarta.jms.BytesMessage;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotReadableException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BodiesTest {
  private final TextMessage text = MESSAGES.createTextMessage();
  private final BytesMessage bytes = MESSAGES.createBytesMessage();
  private final MapMessage map = MESSAGES.createMapMessage();
  private final StreamMessage stream = MESSAGES.createStreamMessage();

  @Test
  void anyTextSurvivesBeingSentAndForwarded() throws Exception {
    for (String value : Arrays.asList(null, "", "\0", "\uD800", "\uD83D\uDE00".repeat(40_000))) {
      text.setText(value);
      assertThat(passed(passed(text)).getText()).isEqualTo(value);
    }
  }

  @Test
  void bytesAreLaidOutAsByDataOutput() throws Exception {
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(expected);
    for (int i = 0; i < 50; i++) {
      for (Object value : List.of(true, (byte) -1, (short) -2, 'c', i, 4L, 5f, 6d, "\0\u20AC")) {
        bytes.writeObject(value);
      }
      out.writeBoolean(true);
      out.writeByte(-1);
      out.writeShort(-2);
      out.writeChar('c');
      out.writeInt(i);
      out.writeLong(4);
      out.writeFloat(5);
      out.writeDouble(6);
      out.writeUTF("\0\u20AC");
    }

    BytesMessage in = passed(bytes);

    assertThat(in.getBodyLength()).isEqualTo(expected.size());
    assertThat(in.getBody(byte[].class)).isEqualTo(expected.toByteArray());
    for (int i = 0; i < 50; i++) {
      assertThat(List.<Object>of(in.readBoolean(), in.readUnsignedByte(), in.readUnsignedShort()))
          .containsExactly(true, 255, 65_534);
      assertThat(List.<Object>of(in.readChar(), in.readInt(), in.readLong(), in.readFloat()))
          .containsExactly('c', i, 4L, 5f);
      assertThat(List.<Object>of(in.readDouble(), in.readUTF())).containsExactly(6d, "\0\u20AC");
    }
    assertThatThrownBy(in::readByte).isInstanceOf(MessageEOFException.class);
  }

  @Test
  void aFailedReadOfBytesDoesNotMoveOn() throws Exception {
    bytes.writeBytes(new byte[] {0, 1, (byte) 0xFF});
    BytesMessage in = passed(bytes);
    byte[] buffer = new byte[2];

    assertThatThrownBy(in::readInt).isInstanceOf(MessageEOFException.class);
    assertThatThrownBy(in::readUTF).isInstanceOf(MessageFormatException.class);
    assertThatThrownBy(() -> in.readBytes(buffer, 3)).isInstanceOf(IndexOutOfBoundsException.class);

    assertThat(List.of(in.readBytes(buffer), in.readBytes(buffer), in.readBytes(buffer)))
        .containsExactly(2, 1, -1);
  }

  @Test
  void aFailedWriteOfBytesWritesNothing() throws Exception {
    assertThatThrownBy(() -> bytes.writeUTF("x".repeat(65_536)))
        .isInstanceOf(MessageFormatException.class);
    assertThatThrownBy(() -> bytes.writeObject(null)).isInstanceOf(NullPointerException.class);
    assertThatThrownBy(() -> bytes.writeObject(List.of()))
        .isInstanceOf(MessageFormatException.class);
    assertThatThrownBy(() -> bytes.writeBytes(new byte[2], 1, 2))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThat(passed(bytes).getBodyLength()).isZero();
  }

  @Test
  void sendingLeavesTheModeAndPositionAlone() throws Exception {
    bytes.writeByte((byte) 1);
    EncodedMessage first = send(bytes);
    bytes.writeByte((byte) 2);
    BytesMessage received = passed(bytes);
    received.readByte();

    assertThat(passed(received).getBody(byte[].class)).containsExactly(1, 2);
    assertThat(received.readByte()).isEqualTo((byte) 2);
    assertThat(first.bodyLength()).isEqualTo(1);
  }

  @Test
  void oneReceiverCannotChangeWhatAnotherSees() throws Exception {
    bytes.writeInt(1);
    EncodedMessage shared = send(bytes);
    BytesMessage first = (BytesMessage) MESSAGES.decode(shared, 1, null);
    first.getBody(byte[].class)[3] = 9;
    first.clearBody();
    first.writeInt(2);

    assertThat(((BytesMessage) MESSAGES.decode(shared, 1, null)).readInt()).isEqualTo(1);
    assertThat(passed(first).readInt()).isEqualTo(2);
  }

  @Test
  void bytesAndStreamsAreWriteOnlyUntilResetAndReadOnlyUntilCleared() throws Exception {
    for (int round = 0; round < 2; round++) {
      bytes.writeInt(round);
      stream.writeInt(round);
      assertThatThrownBy(bytes::readInt).isInstanceOf(MessageNotReadableException.class);
      assertThatThrownBy(bytes::getBodyLength).isInstanceOf(MessageNotReadableException.class);
      assertThatThrownBy(stream::readInt).isInstanceOf(MessageNotReadableException.class);
      for (int reset = 0; reset < 2; reset++) {
        bytes.reset();
        stream.reset();
        assertThat(List.of(bytes.readInt(), stream.readInt())).containsOnly(round);
      }
      assertThatThrownBy(() -> bytes.writeInt(1)).isInstanceOf(MessageNotWriteableException.class);
      assertThatThrownBy(() -> stream.writeInt(1)).isInstanceOf(MessageNotWriteableException.class);
      bytes.clearBody();
      stream.clearBody();
    }
  }

  @Test
  void aFieldThatFailedToConvertCanBeReadAgain() throws Exception {
    stream.writeString("one");
    StreamMessage in = passed(passed(stream));
    assertThatThrownBy(in::readInt).isInstanceOf(NumberFormatException.class);
    assertThatThrownBy(in::readChar).isInstanceOf(MessageFormatException.class);
    assertThat(in.readString()).isEqualTo("one");
    assertThatThrownBy(in::readObject).isInstanceOf(MessageEOFException.class);
  }

  @Test
  void aStreamsByteFieldsAreReadInPieces() throws Exception {
    stream.writeBytes(new byte[] {1, 2, 3});
    stream.writeBytes(new byte[] {0, 4, 5, 0}, 1, 2);
    stream.writeBytes(new byte[0]);
    stream.writeObject(null);
    stream.writeInt(7);
    StreamMessage in = passed(stream);
    byte[] buffer = new byte[2];

    assertThat(in.readBytes(buffer)).isEqualTo(2);
    assertThatThrownBy(in::readObject).isInstanceOf(MessageFormatException.class);
    assertThat(in.readBytes(buffer)).isEqualTo(1);
    assertThat(buffer[0]).isEqualTo((byte) 3);
    assertThat(in.readBytes(buffer)).isEqualTo(2);
    assertThat(buffer).containsExactly(4, 5);
    assertThat(in.readBytes(buffer)).as("the end of a field that filled the buffer").isEqualTo(-1);
    assertThat(in.readBytes(buffer)).as("an empty field").isZero();
    assertThat(in.readBytes(buffer)).as("a null field").isEqualTo(-1);
    assertThat(in.readInt()).isEqualTo(7);
  }

  @Test
  void aMapSharesNoArrayWithTheApplication() throws Exception {
    byte[] value = {1};
    map.setBytes("b", value);
    value[0] = 2;
    map.getBytes("b")[0] = 3;
    ((byte[]) map.getBody(Map.class).get("b"))[0] = 4;
    assertThat(passed(map).getBytes("b")).containsExactly(1);
  }

  @Test
  void aReceivedMapIsReadOnlyUntilCleared() throws Exception {
    map.setString("null", null);
    MapMessage in = passed(passed(map));
    assertThat(in.itemExists("null")).isTrue();
    assertThatThrownBy(() -> in.setInt("i", 1)).isInstanceOf(MessageNotWriteableException.class);

    in.clearBody();
    in.setInt("i", 1);

    assertThatThrownBy(() -> in.setInt("", 1)).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> in.setObject("o", Set.of()))
        .isInstanceOf(MessageFormatException.class);
    assertThat(passed(in).getBody(Object.class)).isEqualTo(Map.of("i", 1));
  }

  @Test
  void aMissingBodyIsNullOfAnyType() throws Exception {
    for (Message empty :
        List.of(MESSAGES.createMessage(), text, bytes, map, MESSAGES.createObjectMessage())) {
      assertThat(passed(empty)).hasSameClassAs(empty);
      assertThat(passed(empty).isBodyAssignableTo(Thread.class)).isTrue();
      assertThat(passed(empty).getBody(Thread.class)).isNull();
    }
  }

  @Test
  void aBodyIsGivenOnlyAsItsOwnTypeAndAStreamNever() throws Exception {
    text.setText("t");
    bytes.writeInt(1);
    map.setInt("i", 1);
    ObjectMessage object = MESSAGES.createObjectMessage();
    object.setObject(1L);
    Map<Message, Class<?>> types =
        Map.of(text, CharSequence.class, bytes, byte[].class, map, Map.class, object, Long.class);
    for (Message message : List.of(text, bytes, map, object, stream)) {
      for (Class<?> type : types.values()) {
        Message in = passed(message);
        assertThat(in.isBodyAssignableTo(type)).isEqualTo(type == types.get(message));
        if (type == types.get(message)) {
          assertThat(in.getBody(type)).isInstanceOf(type);
        } else {
          assertThatThrownBy(() -> in.getBody(type)).isInstanceOf(MessageFormatException.class);
        }
      }
    }
  }
}
