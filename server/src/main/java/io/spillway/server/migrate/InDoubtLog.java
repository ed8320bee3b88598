package io.spillway.server.migrate;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Records, in the target broker, which copied messages may still be in the source too.
 *
 * <p>A batch commits in the target together with an entry that lists its messages. Then it commits
 * in the source, and then the entry is removed. So an entry that a later run finds names exactly
 * the messages that may arrive again. Duplicate ids would not do: the broker can forget them, and
 * they leave a property that would make it drop a message that is forwarded later.
 */
final class InDoubtLog {
  static final String QUEUE = "spillway.migrate";

  private final Session session;
  private final Queue entries;
  private final MessageProducer writer;
  private final String sourceQueue;

  /** From earlier runs: for each entry's id, the messages of it that have not come again yet. */
  private final Map<String, List<String>> inDoubt = new HashMap<>();

  private final List<String> batch = new ArrayList<>();
  private final List<String> finishedEntryIds = new ArrayList<>();
  private final List<String> keptEntryIds = new ArrayList<>();

  /** Reads what earlier runs left about one source queue. The session must be transacted. */
  InDoubtLog(Session session, String sourceQueue) throws JMSException {
    this.session = session;
    this.sourceQueue = sourceQueue;
    this.entries = session.createQueue(QUEUE);
    this.writer = session.createProducer(entries);
    try (QueueBrowser browser = session.createBrowser(entries)) {
      for (Enumeration<?> all = browser.getEnumeration(); all.hasMoreElements(); ) {
        if (all.nextElement() instanceof TextMessage entry
            && sourceQueue.equals(entry.getJMSType())) {
          inDoubt.put(entry.getJMSMessageID(), new ArrayList<>(entry.getText().lines().toList()));
        }
      }
    }
  }

  /** Tells whether an earlier run copied this message. Each recorded copy matches only once. */
  boolean wasCopied(String identity) {
    for (List<String> waiting : inDoubt.values()) {
      if (waiting.remove(oneLine(identity))) {
        return true;
      }
    }
    return false;
  }

  /** Returns what earlier runs copied, and has not come again. */
  List<String> unconfirmed() {
    return inDoubt.values().stream()
        .flatMap(List::stream)
        .map(it -> URLDecoder.decode(it, UTF_8))
        .toList();
  }

  /** Keeps the entry of the batch that has just committed, until {@link #clear}. */
  void keepBatch() {
    keptEntryIds.addAll(finishedEntryIds);
    finishedEntryIds.clear();
  }

  /** Removes every entry, once it is known that none of their messages can come again. */
  void clear() throws JMSException {
    finishedEntryIds.addAll(keptEntryIds);
    keptEntryIds.clear();
    inDoubt.values().forEach(List::clear);
    sourceCommitted();
  }

  void add(String identity) {
    batch.add(oneLine(identity));
  }

  private static String oneLine(String identity) {
    return URLEncoder.encode(identity, UTF_8);
  }

  /** Commits the target's transaction, with an entry for the messages that were added. */
  void commitBatch() throws JMSException {
    if (!batch.isEmpty()) {
      TextMessage entry = session.createTextMessage(String.join("\n", batch));
      entry.setJMSType(sourceQueue);
      writer.send(entry);
      finishedEntryIds.add(entry.getJMSMessageID());
      batch.clear();
    }
    session.commit();
  }

  /** Removes the entries whose messages are all gone from the source, which has just committed. */
  void sourceCommitted() throws JMSException {
    inDoubt.forEach(
        (id, waiting) -> {
          if (waiting.isEmpty()) {
            finishedEntryIds.add(id);
          }
        });
    for (String id : finishedEntryIds) {
      inDoubt.remove(id);
      try (MessageConsumer remover =
          session.createConsumer(entries, "JMSMessageID = '" + id + "'")) {
        remover.receiveNoWait();
      }
    }
    finishedEntryIds.clear();
    session.commit();
  }
}
