package io.spillway.client.message;

import static io.spillway.client.message.Loopback.MESSAGES;
import static io.spillway.client.message.Loopback.passed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.StreamMessage;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The specification's conversion tables, cell by cell, for properties, maps and streams. */
class ConversionTableTest {
  private static final Map<String, Object> ONE =
      Map.of(
          "Boolean",
          true,
          "Byte",
          (byte) 1,
          "Short",
          (short) 1,
          "Char",
          '1',
          "Int",
          1,
          "Long",
          1L,
          "Float",
          1f,
          "Double",
          1d,
          "String",
          "1",
          "Bytes",
          new byte[] {1});

  @ParameterizedTest
  @CsvSource({
    "Boolean, Boolean String",
    "Byte, Byte Short Int Long String",
    "Short, Short Int Long String",
    "Char, Char String",
    "Int, Int Long String",
    "Long, Long String",
    "Float, Float Double String",
    "Double, Double String",
    "String, Boolean Byte Short Int Long Float Double String",
    "Bytes, Bytes"
  })
  void aValueCanBeReadAsTheseTypesAndNoOthers(String written, String readable) throws Exception {
    Object value = ONE.get(written);
    for (String type : ONE.keySet()) {
      for (Read read : readsOf(value, type)) {
        if (!List.of(readable.split(" ")).contains(type)) {
          assertThatThrownBy(read::get).as(type).isInstanceOf(MessageFormatException.class);
        } else if (type.equals("String")) {
          assertThat(read.get()).isEqualTo(value.toString());
        } else if (type.equals("Boolean")) {
          assertThat(read.get()).isEqualTo(written.equals("Boolean"));
        } else {
          assertThat(read.get()).isEqualTo(ONE.get(type));
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Byte", "Short", "Int", "Long", "Float", "Double"})
  void textThatIsNoNumberIsANumberFormatError(String type) throws Exception {
    for (Read read : readsOf("one", type)) {
      assertThatThrownBy(read::get).isInstanceOf(NumberFormatException.class);
    }
  }

  @Test
  void nullIsReadAsValueOfWouldReadIt() throws Exception {
    for (String type : ONE.keySet()) {
      for (Read read : readsOf(null, type)) {
        switch (type) {
          case "Boolean" -> assertThat(read.get()).isEqualTo(false);
          case "String", "Bytes" -> assertThat(read.get()).isNull();
          case "Float", "Double", "Char" ->
              assertThatThrownBy(read::get).isInstanceOf(NullPointerException.class);
          default -> assertThatThrownBy(read::get).isInstanceOf(NumberFormatException.class);
        }
      }
    }
  }

  private interface Read {
    Object get() throws Exception;
  }

  /** Every way in which a received value can be read as a type. */
  private static List<Read> readsOf(Object value, String type) throws JMSException {
    MapMessage map = MESSAGES.createMapMessage();
    StreamMessage stream = MESSAGES.createStreamMessage();
    map.setObject("v", value);
    stream.writeObject(value);
    List<Read> reads = new ArrayList<>();
    reads.add(() -> call(passed(map), "get" + type, "v"));
    reads.add(
        () -> type.equals("Bytes") ? bytesOf(passed(stream)) : call(passed(stream), "read" + type));
    if (Conversions.isPropertyValue(value) && !type.equals("Char") && !type.equals("Bytes")) {
      map.setObjectProperty("p", value);
      reads.add(() -> call(map, "get" + type + "Property", "p"));
      reads.add(() -> call(passed(map), "get" + type + "Property", "p"));
    }
    return reads;
  }

  private static byte[] bytesOf(StreamMessage stream) throws JMSException {
    byte[] buffer = new byte[8];
    int count = stream.readBytes(buffer);
    return count < 0 ? null : Arrays.copyOf(buffer, count);
  }

  private static Object call(Message message, String method, Object... names) throws Exception {
    Class<?>[] types = new Class<?>[names.length];
    Arrays.fill(types, String.class);
    try {
      return message.getClass().getMethod(method, types).invoke(message, names);
    } catch (InvocationTargetException e) {
      throw (Exception) e.getCause();
    }
  }
}
