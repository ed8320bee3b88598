package io.spillway.interop.stomp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.server.BrokerListener;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.messaging.Message;
import org.springframework.messaging.converter.StringMessageConverter;
import org.springframework.messaging.simp.SimpMessageHeaderAccessor;
import org.springframework.messaging.simp.SimpMessageType;
import org.springframework.messaging.simp.SimpMessagingTemplate;
import org.springframework.messaging.simp.stomp.StompBrokerRelayMessageHandler;
import org.springframework.messaging.simp.stomp.StompCommand;
import org.springframework.messaging.simp.stomp.StompHeaderAccessor;
import org.springframework.messaging.support.ExecutorSubscribableChannel;
import org.springframework.messaging.support.MessageBuilder;

/** Spring's STOMP broker relay, given the frames that its WebSocket sessions would give it. */
@Tag("slow")
class SpringRelayTest {
  private final ExecutorSubscribableChannel fromPages = new ExecutorSubscribableChannel();
  private final ExecutorSubscribableChannel toPages = new ExecutorSubscribableChannel();
  private final ExecutorSubscribableChannel fromApplication = new ExecutorSubscribableChannel();
  private final Map<String, BlockingQueue<Message<?>>> inboxes = new ConcurrentHashMap<>();

  @Test
  void twoSessionsAskAndAnswerAndBothHearTheApplication(@TempDir Path directory) throws Exception {
    var relay =
        new StompBrokerRelayMessageHandler(
            fromPages,
            toPages,
            fromApplication,
            List.of("/queue", "/topic", "/temp-queue", "/remote-temp-queue"));
    toPages.subscribe(
        message -> {
          if (SimpMessageHeaderAccessor.getMessageType(message.getHeaders())
              != SimpMessageType.HEARTBEAT) {
            inboxOf(SimpMessageHeaderAccessor.getSessionId(message.getHeaders())).add(message);
          }
        });
    try (var listener =
        BrokerListener.start(
            "vm://relay?port=0&journalFileSize=1MB&users.guest=guest&dataDir=" + directory)) {
      relay.setRelayHost("127.0.0.1");
      relay.setRelayPort(listener.port());
      relay.start();
      try {
        await().atMost(Duration.ofMinutes(1)).until(relay::isBrokerAvailable);
        converse();
      } finally {
        relay.stop();
      }
    }
  }

  private void converse() throws InterruptedException {
    for (String page : List.of("asker", "answerer")) {
      send(
          page, StompCommand.CONNECT, "", "accept-version", "1.1,1.2", "heart-beat", "10000,10000");
      receive(page, StompCommand.CONNECTED, "");
      send(
          page,
          StompCommand.SUBSCRIBE,
          "",
          "id",
          "news",
          "destination",
          "/topic/news",
          "receipt",
          "1");
      receive(page, StompCommand.RECEIPT, "");
    }
    send(
        "answerer",
        StompCommand.SUBSCRIBE,
        "",
        "id",
        "work",
        "destination",
        "/queue/quotes",
        "ack",
        "client");
    send(
        "asker", StompCommand.SUBSCRIBE, "", "id", "answers", "destination", "/temp-queue/answers");
    send(
        "asker",
        StompCommand.SEND,
        "thé?",
        "destination",
        "/queue/quotes",
        "reply-to",
        "/temp-queue/answers",
        "correlation-id",
        "order:7");
    StompHeaderAccessor request = receive("answerer", StompCommand.MESSAGE, "thé?");
    send(
        "answerer",
        StompCommand.SEND,
        "3 €",
        "destination",
        request.getFirstNativeHeader("reply-to"),
        "correlation-id",
        request.getFirstNativeHeader("correlation-id"));
    send("answerer", StompCommand.ACK, "", "id", request.getAck(), "receipt", "2");
    receive("answerer", StompCommand.RECEIPT, "");
    StompHeaderAccessor reply = receive("asker", StompCommand.MESSAGE, "3 €");
    assertThat(List.of(reply.getSubscriptionId(), reply.getFirstNativeHeader("correlation-id")))
        .containsExactly("answers", "order:7");

    var template = new SimpMessagingTemplate(fromApplication);
    template.setMessageConverter(new StringMessageConverter());
    template.convertAndSend("/topic/news", "to all");
    for (String page : List.of("asker", "answerer")) {
      assertThat(receive(page, StompCommand.MESSAGE, "to all").getFirstNativeHeader("content-type"))
          .startsWith("text/plain");
      send(page, StompCommand.DISCONNECT, "", "receipt", "3");
      receive(page, StompCommand.RECEIPT, "");
    }
  }

  private BlockingQueue<Message<?>> inboxOf(String page) {
    return inboxes.computeIfAbsent(page, absent -> new LinkedBlockingQueue<>());
  }

  private void send(String page, StompCommand command, String body, String... namesAndValues) {
    StompHeaderAccessor headers = StompHeaderAccessor.create(command);
    headers.setSessionId(page);
    for (int i = 0; i < namesAndValues.length; i += 2) {
      headers.setNativeHeader(namesAndValues[i], namesAndValues[i + 1]);
      if (namesAndValues[i].equals("destination")) {
        headers.setDestination(namesAndValues[i + 1]);
      }
    }
    headers.setLeaveMutable(true);
    fromPages.send(MessageBuilder.createMessage(body.getBytes(UTF_8), headers.getMessageHeaders()));
  }

  private StompHeaderAccessor receive(String page, StompCommand command, String body)
      throws InterruptedException {
    Message<?> message = inboxOf(page).poll(1, TimeUnit.MINUTES);
    assertThat(message).isNotNull();
    assertThat(new String((byte[]) message.getPayload(), UTF_8)).isEqualTo(body);
    StompHeaderAccessor headers = StompHeaderAccessor.wrap(message);
    assertThat(headers.getCommand()).isEqualTo(command);
    return headers;
  }
}
