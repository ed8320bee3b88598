package io.spillway.interop.stomp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * One STOMP connection, and a record of all that it is sent in a form that two brokers can share.
 */
final class Conversation implements AutoCloseable {
  /** These are there or not, and their values are each broker's own. */
  private static final Set<String> OWN_VALUES =
      Set.of("ack", "message-id", "timestamp", "session", "server");

  private final Socket socket;
  private final InputStream in;
  private final List<String> record;

  /** A frame's lines are separated by {@code |} here. */
  Conversation(int port, List<String> record, String connect) throws IOException {
    this.record = record;
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(60_000);
    in = new BufferedInputStream(socket.getInputStream());
    say(connect);
    hear();
  }

  void say(String head) throws IOException {
    say(head, "");
  }

  void say(String head, String body) throws IOException {
    socket
        .getOutputStream()
        .write((head.replace('|', '\n') + "\n\n" + body + "\0").getBytes(UTF_8));
  }

  /** Says a frame, and records its receipt or its error. */
  void ask(String head) throws IOException {
    say(head + "|receipt:r");
    hear();
  }

  /** Records the next frame, and returns its headers. An error's words are each broker's own. */
  Map<String, String> hear() throws IOException {
    var bytes = new ByteArrayOutputStream();
    for (int next = in.read(); next != 0; next = in.read()) {
      if (next < 0) {
        throw new EOFException(record.toString());
      }
      bytes.write(next);
    }
    String[] parts = bytes.toString(UTF_8).stripLeading().split("\n\n", 2);
    String command = parts[0].lines().findFirst().orElseThrow();
    Map<String, String> headers = new TreeMap<>();
    parts[0]
        .lines()
        .skip(1)
        .map(line -> line.split(":", 2))
        .forEach(pair -> headers.put(pair[0], pair[1]));
    // Classic indents its XML.
    record.add(
        command.equals("ERROR")
            ? command + " " + headers.get("receipt-id")
            : command + " " + shown(headers) + " " + parts[1].replaceAll(">\\s+<", "><"));
    return headers;
  }

  /** Records only some headers of the next frame. */
  void hearOnly(String... names) throws IOException {
    Map<String, String> headers = hear();
    headers.keySet().retainAll(List.of(names));
    record.set(record.size() - 1, shown(headers).toString());
  }

  private static Map<String, String> shown(Map<String, String> headers) {
    Map<String, String> shown = new TreeMap<>(headers);
    shown.replaceAll((name, value) -> OWN_VALUES.contains(name) ? "*" : value);
    return shown;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
