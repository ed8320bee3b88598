package io.spillway.interop.calls;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.io.Serializable;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The five kinds of body, with nulls, empties and reads in the wrong mode. */
final class BodyCases {
  private BodyCases() {}

  static Cases table() {
    var cases = new Cases();
    text(cases);
    bytes(cases);
    maps(cases);
    streams(cases);
    objects(cases);
    return cases;
  }

  private static void text(Cases cases) {
    cases.query("null text", c -> c.roundTrip(c.session.createTextMessage(null)).getText());
    cases.query("empty text", c -> c.roundTrip(c.session.createTextMessage("")).getText());
    cases.query(
        "a lone surrogate",
        c -> (int) c.roundTrip(c.session.createTextMessage("\ud800")).getText().charAt(0));
    cases.action(
        "write received text", c -> c.roundTrip(c.session.createTextMessage("a")).setText("b"));
    cases.query(
        "clear received text, and write it",
        c -> {
          TextMessage received = c.roundTrip(c.session.createTextMessage("a"));
          received.clearBody();
          received.setText("b");
          return c.roundTrip(received).getText();
        });
    cases.query("text as an Object", c -> c.session.createTextMessage("a").getBody(Object.class));
    cases.query("text as an Integer", c -> c.session.createTextMessage("1").getBody(Integer.class));
    cases.query("no body as a String", c -> c.session.createMessage().getBody(String.class));
  }

  private static void bytes(Cases cases) {
    cases.query("read no bytes", c -> c.roundTrip(bytes(c)).readBytes(new byte[4]));
    cases.query("no bytes as a body", c -> c.roundTrip(bytes(c)).getBody(byte[].class));
    cases.query("read into an empty array", c -> c.roundTrip(bytes(c, 1)).readBytes(new byte[0]));
    cases.query("read none into an empty array", c -> c.roundTrip(bytes(c)).readBytes(new byte[0]));
    cases.query("read past the array", c -> c.roundTrip(bytes(c, 1)).readBytes(new byte[1], 2));
    cases.query("read past the body", c -> c.roundTrip(bytes(c, 1)).readInt());
    cases.query("the length of bytes being written", c -> bytes(c, 1).getBodyLength());
    cases.query("the body of bytes being written", c -> bytes(c, 1).getBody(byte[].class));
    cases.action("write null to bytes", c -> bytes(c).writeObject(null));
    cases.query(
        "read bytes after their send",
        c -> {
          BytesMessage message = bytes(c, 1);
          c.send(c.queue, message);
          return message.getBodyLength();
        });
    cases.query(
        "write more bytes after a send",
        c -> {
          BytesMessage message = bytes(c, 1);
          c.roundTrip(message);
          message.writeByte((byte) 2);
          return c.roundTrip(message).getBody(byte[].class);
        });
    cases.query(
        "forward bytes that are partly read",
        c -> {
          BytesMessage received = c.roundTrip(bytes(c, 1, 2));
          received.readByte();
          return c.roundTrip(received).getBody(byte[].class);
        });
    cases.query(
        "writeUTF of over 64 KB",
        c -> {
          BytesMessage message = bytes(c);
          message.writeUTF("a".repeat(70_000));
          return c.roundTrip(message).readUTF().length();
        });
  }

  private static void maps(Cases cases) {
    cases.query("a null in a map", c -> map(c, "k", null).itemExists("k"));
    cases.query("an empty name in a map", c -> map(c, "", 1).getInt(""));
    cases.query("a char in a map, as text", c -> map(c, "k", 'c').getString("k"));
    cases.query("text in a map, as a char", c -> map(c, "k", "c").getChar("k"));
    cases.query("bytes in a map, as text", c -> map(c, "k", new byte[] {65}).getString("k"));
    cases.query("no bytes in a map", c -> map(c, "k", new byte[0]).getBytes("k"));
    cases.query("a list in a map", c -> map(c, "k", List.of(1)).getObject("k"));
    cases.query("a missing boolean in a map", c -> map(c, "k", 1).getBoolean("other"));
    cases.query("a missing int in a map", c -> map(c, "k", 1).getInt("other"));
    cases.query("a missing long in a map", c -> map(c, "k", 1).getLong("other"));
    cases.query("a missing double in a map", c -> map(c, "k", 1).getDouble("other"));
    cases.query("a missing char in a map", c -> map(c, "k", 1).getChar("other"));
    cases.query("missing bytes in a map", c -> map(c, "k", 1).getBytes("other"));
    cases.query("a map as a body", c -> map(c, "k", 1).getBody(Map.class));
    cases.query(
        "an empty map as a body",
        c -> c.roundTrip(c.session.createMapMessage()).getBody(Map.class));
  }

  private static void streams(Cases cases) {
    cases.query("a null in a stream", c -> stream(c, null).readObject());
    cases.query("a null in a stream, as an int", c -> stream(c, null).readInt());
    cases.query("a null in a stream, as bytes", c -> stream(c, null).readBytes(new byte[1]));
    cases.query("no bytes in a stream", c -> stream(c, new byte[0]).readBytes(new byte[1]));
    cases.query("text in a stream, as a long", c -> stream(c, "7").readLong());
    cases.query("a long in a stream, as an int", c -> stream(c, 7L).readInt());
    cases.query("a stream as a body", c -> stream(c, 1).getBody(Object.class));
  }

  private static void objects(Cases cases) {
    cases.query("a null object", c -> object(c, null));
    cases.query("a list as an object", c -> object(c, new ArrayList<>(List.of(1))));
    cases.query("a URI as an object", c -> object(c, URI.create("a:b")));
    cases.query("an object of the application's", c -> object(c, new Order(1)));
    cases.query(
        "an object that changes after it is set",
        c -> {
          var list = new ArrayList<>(List.of(1));
          var message = c.session.createObjectMessage(list);
          list.clear();
          return message.getObject();
        });
  }

  private record Order(int number) implements Serializable {}

  private static BytesMessage bytes(Client client, int... values) throws JMSException {
    BytesMessage message = client.session.createBytesMessage();
    for (int value : values) {
      message.writeByte((byte) value);
    }
    return message;
  }

  private static MapMessage map(Client client, String name, @Nullable Object value)
      throws JMSException {
    MapMessage message = client.session.createMapMessage();
    message.setObject(name, value);
    return client.roundTrip(message);
  }

  private static StreamMessage stream(Client client, @Nullable Object value) throws JMSException {
    StreamMessage message = client.session.createStreamMessage();
    message.writeObject(value);
    return client.roundTrip(message);
  }

  private static Object object(Client client, @Nullable Serializable value) throws JMSException {
    return client.roundTrip(client.session.createObjectMessage(value)).getObject();
  }
}
