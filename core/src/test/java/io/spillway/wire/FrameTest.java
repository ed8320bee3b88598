package io.spillway.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.link.BranchId;
import io.spillway.message.Address;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class FrameTest {
  private record Field(Object value, Consumer<FrameWriter> write, Function<Frame, Object> read) {}

  @Test
  void theLayoutIsThatOfVersionOne() {
    FrameWriter frame =
        new FrameWriter(Op.CHECK_DESTINATION, 2)
            .request(3)
            .putAddress(Address.topic("é"))
            .payload(new byte[5]);

    assertThat(HexFormat.of().formatHex(Protocol.greeting())).isEqualTo("53504c5700000001");
    assertThat(HexFormat.of().formatHex(frame.head(), 0, frame.headLength()))
        .isEqualTo("00000010 00000005 24 00000002 00000003 01 00000002 c3a9".replace(" ", ""));
  }

  @Test
  void anyFieldsComeBackAsTheyWereWrittenAndAnyCutIsRefused() {
    for (int seed = 0; seed < 500; seed++) {
      var random = new Random(seed);
      var writer = new FrameWriter(Op.REPLY, seed);
      List<Field> fields = new ArrayList<>();
      for (int count = random.nextInt(12); count >= 0; count--) {
        fields.add(anyField(random));
      }
      fields.forEach(field -> field.write().accept(writer));
      byte[] head = Arrays.copyOfRange(writer.head(), Protocol.LENGTHS_BYTES, writer.headLength());

      assertThat(read(head, fields))
          .as("seed %d", seed)
          .isEqualTo(fields.stream().map(Field::value).toList());
      assertThatThrownBy(() -> read(Arrays.copyOf(head, random.nextInt(head.length)), fields))
          .as("seed %d", seed)
          .isInstanceOf(ProtocolViolationException.class);
    }
  }

  private static List<Object> read(byte[] head, List<Field> fields) {
    var frame = new Frame(head, new byte[0]);
    return fields.stream().map(field -> field.read().apply(frame)).toList();
  }

  private static Field anyField(Random random) {
    long number = random.nextLong();
    var text = new StringBuilder("x");
    random.ints(random.nextInt(100), 0, 1 << 16).forEach(unit -> text.append((char) unit));
    var id = new UUID(number, random.nextLong());
    var address = new Address(Address.Kind.values()[random.nextInt(4)], text.toString());
    var xid = new BranchId((int) number, new byte[random.nextInt(65)], new byte[] {(byte) number});
    return switch (random.nextInt(8)) {
      case 0 -> new Field(number > 0, out -> out.putFlag(number > 0), Frame::readFlag);
      case 1 -> new Field((int) number, out -> out.putInt((int) number), Frame::readInt);
      case 2 -> new Field(number, out -> out.putLong(number), Frame::readLong);
      case 3 -> new Field(text.toString(), out -> out.putText(text.toString()), Frame::readText);
      case 4 -> new Field(null, out -> out.putText(null), Frame::readTextOrNull);
      case 5 -> new Field(id, out -> out.putId(id), Frame::readId);
      case 6 -> new Field(address, out -> out.putAddress(address), Frame::readAddress);
      default -> new Field(true, out -> out.putXid(xid), in -> BranchId.same(xid, in.readXid()));
    };
  }
}
