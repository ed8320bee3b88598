package io.spillway.server.migrate;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.spillway.config.Printable;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.Objects;

/** Calls Artemis's management API, by messages whose bodies are JSON arrays. For one thread. */
final class ArtemisManagement implements Resource {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final long ANSWER_MILLIS = 60_000;

  private final String address;
  private final Session session;
  private final MessageProducer requests;
  private final Queue replyQueue;
  private final MessageConsumer replies;

  /** Takes the address, if it is not the usual one, from the key {@code management.address}. */
  ArtemisManagement(SourceProvider provider) throws JMSException {
    address = provider.environment().getProperty("management.address", "activemq.management");
    session = provider.connection().createSession(false, Session.AUTO_ACKNOWLEDGE);
    requests = session.createProducer(session.createQueue(address));
    replyQueue = session.createTemporaryQueue();
    replies = session.createConsumer(replyQueue);
  }

  String address() {
    return address;
  }

  JsonNode invoke(String resource, String operation, Object... arguments) throws JMSException {
    Message request = session.createTextMessage(JSON.valueToTree(arguments).toString());
    request.setStringProperty("_AMQ_OperationName", operation);
    return send(resource, operation, request);
  }

  JsonNode read(String resource, String attribute) throws JMSException {
    Message request = session.createMessage();
    request.setStringProperty("_AMQ_Attribute", attribute);
    return send(resource, attribute, request);
  }

  private JsonNode send(String resource, String what, Message request) throws JMSException {
    request.setStringProperty("_AMQ_ResourceName", resource);
    request.setJMSReplyTo(replyQueue);
    requests.send(request);
    if (!(replies.receive(ANSWER_MILLIS) instanceof TextMessage reply)) {
      // A late answer must not pass for that of the next request.
      session.close();
      throw new JMSException(
          "Artemis did not answer at %s within a minute.".formatted(Printable.quote(address)));
    }
    JsonNode result = parse(Objects.toString(reply.getText(), "[]")).path(0);
    if (!reply.getBooleanProperty("_AMQ_OperationSucceeded")) {
      throw new JMSException("Artemis refused %s: %s".formatted(what, result.asText()));
    }
    return result;
  }

  static JsonNode parse(String json) throws JMSException {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw SourceBroker.failure("Artemis's answer is not JSON.", e);
    }
  }

  static String filter(String field, String operation, String value) {
    return JSON.createObjectNode()
        .put("field", field)
        .put("operation", operation)
        .put("value", value)
        .toString();
  }

  @Override
  public void close() throws JMSException {
    session.close();
  }
}
