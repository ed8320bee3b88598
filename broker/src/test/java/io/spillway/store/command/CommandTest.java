package io.spillway.store.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandTest {
  private static final HexFormat HEX = HexFormat.of();
  private static final EncodedMessage MESSAGE = new MessageBuilder(Address.queue("q")).build();

  static Stream<Arguments> fixedSizeCommands() {
    return Stream.of(
        arguments(new RemoveMessageCommand(1, 2), "03" + words(1, 2)),
        arguments(new ReturnMessageCommand(1, 2, 3, 4), "04" + words(1, 2) + "00000003" + words(4)),
        arguments(new HoldMessageCommand(1, 2, 3), "05" + words(1, 2, 3)),
        arguments(new CommitCommand(1, 2, 3), "06" + words(1, 2, 3)),
        arguments(new RollbackCommand(1), "07" + words(1)),
        arguments(new DeleteCommand(1), "09" + words(1)),
        arguments(new HorizonCommand(1, 2), "0a" + words(1, 2)));
  }

  @ParameterizedTest
  @MethodSource("fixedSizeCommands")
  void aCommandKeepsItsBytesOnDisk(Command command, String hex) {
    assertThat(encode(command)).isEqualTo(hex);
    assertThat(decode(hex)).isEqualTo(command);
  }

  @ParameterizedTest
  @MethodSource("fixedSizeCommands")
  void aCommandOfTheWrongLengthIsRefused(Command command, String hex) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> decode(hex.substring(0, 2 * command.size() - 2)))
        .withMessageContaining("cut short");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> decode(hex + "00"))
        .withMessageContaining("too long");
  }

  @Test
  void aDefinitionCanBeWrittenMoreThanOnce() {
    var define = new DefineCommand(1, ByteBuffer.wrap(new byte[] {7, 8}));

    assertThat(encode(define)).isEqualTo("08" + words(1) + "0708");
    assertThat(decode(encode(define))).isEqualTo(define);
  }

  @Test
  void aDelayAndAHolderShareOneWordOfATarget() {
    var add =
        new AddMessageCommand(1, 2, List.of(new Target(3, 4, 5), new Target(6, 0, 0, 7)), MESSAGE);
    String fields =
        words(1, 2)
            + "00000002"
            + words(3)
            + "00000004"
            + words(5, 6)
            + "00000000"
            + words(-7)
            + "00"
            + HEX.formatHex(MESSAGE.bytes());

    assertThat(encode(add)).isEqualTo("01" + fields);
    assertThat(encode(new CopyMessageCommand(add))).isEqualTo("02" + fields);
    assertThat(((AddMessageCommand) decode("01" + fields)).targets()).isEqualTo(add.targets());
    assertThat(encode(decode("02" + fields))).isEqualTo("02" + fields);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 1, Integer.MAX_VALUE})
  void aTargetCountThatTheBytesCannotHoldIsRefused(int count) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> decode("01" + words(1, 2) + HEX.toHexDigits(count)))
        .withMessageContaining("claims to be in");
  }

  @Test
  void anUnknownTypeIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> decode("7f"))
        .withMessageContaining("type 127");
  }

  private static String words(long... values) {
    return String.join("", Arrays.stream(values).mapToObj(HEX::toHexDigits).toList());
  }

  private static String encode(Command command) {
    ByteBuffer out = ByteBuffer.allocate(command.size());
    command.writeTo(out);
    assertThat(out.hasRemaining()).isFalse();
    return HEX.formatHex(out.array());
  }

  private static Command decode(String hex) {
    return Command.read(ByteBuffer.wrap(HEX.parseHex(hex)));
  }
}
