package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A plain STOMP client that shares no code with the server. It leaves headers as they are written.
 */
public final class StompClient implements AutoCloseable {
  private final Socket socket;
  private final InputStream in;
  private final Deque<Frame> setAside = new ArrayDeque<>();
  private long receipts;
  private int heartbeats;

  /** A frame from the server. */
  public record Frame(String command, Map<String, String> headers, byte[] body) {
    public String text() {
      return new String(body, UTF_8);
    }

    public String header(String name) {
      return headers.get(name);
    }

    @Override
    public String toString() {
      return command + headers;
    }
  }

  public StompClient(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout((int) RemoteFixture.PATIENCE_MILLIS);
    in = new BufferedInputStream(socket.getInputStream());
  }

  /**
   * Sends a CONNECT for STOMP 1.2, unless the headers name another version, and reads the answer.
   */
  public Frame logIn(String... headers) throws IOException {
    write(
        "CONNECT",
        "",
        Stream.concat(Stream.of(headers), Stream.of("accept-version:1.2")).toArray(String[]::new));
    return read();
  }

  public void write(String command, String body, String... headers) throws IOException {
    write(command, body.getBytes(UTF_8), headers);
  }

  public void write(String command, byte[] body, String... headers) throws IOException {
    var frame = new ByteArrayOutputStream();
    frame.write(
        (command + "\n" + String.join("\n", headers) + (headers.length > 0 ? "\n\n" : "\n"))
            .getBytes(UTF_8));
    frame.write(body);
    frame.write(0);
    writeRaw(frame.toByteArray());
  }

  public void writeRaw(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  /**
   * Sends a frame that asks for a receipt, and returns that or its ERROR. Other frames are kept.
   */
  public Frame ask(String command, String body, String... headers) throws IOException {
    String receipt = "r" + ++receipts;
    write(
        command,
        body,
        Stream.concat(Stream.of(headers), Stream.of("receipt:" + receipt)).toArray(String[]::new));
    Frame next = readFromSocket();
    for (; !receipt.equals(next.header("receipt-id")); next = readFromSocket()) {
      setAside.add(next);
    }
    return next;
  }

  /** Sends a frame with no body, and checks that it gets its receipt. */
  public void call(String command, String... headers) throws IOException {
    Frame answer = ask(command, "", headers);
    assertThat(answer.command()).as(answer.text()).isEqualTo("RECEIPT");
  }

  /** Sends a frame with no body, and returns the text of its ERROR. */
  public String refusalOf(String command, String... headers) throws IOException {
    Frame answer = ask(command, "", headers);
    assertThat(answer.command()).isEqualTo("ERROR");
    return answer.text();
  }

  public Frame read() throws IOException {
    return setAside.isEmpty() ? readFromSocket() : setAside.remove();
  }

  /** Returns the frames that have arrived before a receipt, and have not been read. */
  public List<Frame> takeSetAside() {
    List<Frame> frames = List.copyOf(setAside);
    setAside.clear();
    return frames;
  }

  public List<Frame> read(int count) throws IOException {
    List<Frame> frames = new ArrayList<>();
    while (frames.size() < count) {
      frames.add(read());
    }
    return frames;
  }

  /** Reads the last ERROR, and the end of the socket. */
  public String readFarewell() throws IOException {
    Frame farewell = read();
    assertThat(farewell.command()).isEqualTo("ERROR");
    assertThatThrownBy(this::read).isInstanceOfAny(EOFException.class, SocketException.class);
    return farewell.text();
  }

  /** Counts the line breaks that have been read between frames. */
  public int heartbeats() {
    return heartbeats;
  }

  private Frame readFromSocket() throws IOException {
    String command = readLine();
    for (; command.isEmpty(); command = readLine()) {
      heartbeats++;
    }
    Map<String, String> headers = new LinkedHashMap<>();
    for (String line = readLine(); !line.isEmpty(); line = readLine()) {
      String[] parts = line.split(":", 2);
      assertThat(headers.put(parts[0], parts[1])).as("an earlier " + line).isNull();
    }
    byte[] counted = in.readNBytes(Integer.parseInt(headers.getOrDefault("content-length", "0")));
    byte[] open = readUntil(0);
    assertThat(counted.length == 0 || open.length == 0).isTrue();
    return new Frame(command, headers, open.length > 0 ? open : counted);
  }

  private String readLine() throws IOException {
    return new String(readUntil('\n'), UTF_8);
  }

  private byte[] readUntil(int end) throws IOException {
    var bytes = new ByteArrayOutputStream();
    for (int next = in.read(); next != end; next = in.read()) {
      if (next < 0) {
        throw new EOFException();
      }
      bytes.write(next);
    }
    return bytes.toByteArray();
  }

  /** Closes the socket with no DISCONNECT, as a process that dies does. */
  @Override
  public void close() throws IOException {
    socket.close();
  }
}
