package io.spillway.interop.calls;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import java.util.List;

/**
 * Which of three messages a selector matches: one with text, one with numbers, one with neither.
 */
final class SelectorCases {
  private static final String SELECTORS =
      """
      n % 2 = 0
      n % 2 = 1
      n + 1 % 2 = 5
      -n % 3 = -1
      d % 2 = 0.5
      n % 0 = 0
      n / 8 = 0
      n / 8 = 0.5
      n / 0 > 1
      n * 1000000000 > 0
      n = 4.0
      n = 04
      n = 0x4
      n = 4L
      n = 4e0
      d = 2.5f
      f = 0.1
      f > 0.09
      n != 4
      n == 4
      n = '4'
      digits = 4
      digits > 3
      digits <> 4
      NOT (digits = 4)
      n <> 'a'
      n IN (4, 5)
      n IN ('4')
      n NOT IN ('4')
      n LIKE '4'
      n NOT LIKE '4'
      s > 'a'
      s <= 'abc'
      s < t
      s BETWEEN 'a' AND 'b'
      s NOT BETWEEN 'b' AND 'c'
      s + 'd' = 'abcd'
      s + t = 'abcxyz'
      s + n = 'abc'
      s = "abc"
      "s" = 'abc'
      convert_string_expressions:digits > 3
      no_convert_string_expressions:digits = '4'
      "no-such" IS NULL
      hyphenated_props:no-such IS NULL
      convert_string_expressions:word = TRUE
      convert_string_expressions:n = '4'
      convert_string_expressions:s > 3
      s = NULL
      s <> NULL
      NULL = s
      s IS NOT NULL
      (s) IS NULL
      n + 1 IS NULL
      s <> 'x'
      NOT (s = 'x')
      NOT s = 'x'
      s NOT IN ('x')
      s NOT LIKE 'x%'
      NOT (n > 9)
      n NOT BETWEEN 5 AND 9
      s LIKE 'a_c'
      s LIKE 'a.c'
      s LIKE 'A%'
      s LIKE 'a\\bc' ESCAPE '\\'
      s LIKE 'abc!' ESCAPE '!'
      s LIKE 'abc' ESCAPE ''
      lines LIKE 'a%b'
      'abc' LIKE 'a%'
      'abc' IN ('abc')
      s like 'a%' or n between 1 and 9
      s IN ()
      flag
      NOT flag
      flag = TRUE
      flag = 'true'
      flag <> FALSE
      flag > FALSE
      word
      word = TRUE
      TRUE
      FALSE
      1 = 1
      1 = 'a'
      1
      'a'
      n = 4 -- a comment
      n = /* a comment */ 4
      n = 4;
      n = 4 && flag
      JMSPriority > 4
      JMSDeliveryMode = 'NON_PERSISTENT'
      JMSDeliveryMode = 1
      JMSType = 'order'
      JMSCorrelationID = '42'
      JMSCorrelationID IS NULL
      JMSMessageID LIKE 'ID:%'
      JMSTimestamp > 0
      JMSExpiration > 0
      JMSRedelivered = FALSE
      JMSXDeliveryCount = 1
      JMSXGroupID = 'g'
      JMSXGroupSeq = 0
      JMSReplyTo = 'queue://replies'
      JMSReplyTo IS NOT NULL
      JMSDestination LIKE 'queue://%'
      REGEX('a.c', s)
      XPATH '/a'
      """;

  private static final String OF_ARTEMIS =
      """
      _AMQ_GROUP_ID = 'g'
      AMQPriority > 4
      AMQDurable = 'DURABLE'
      AMQTimestamp > 0
      AMQExpiration > 0
      AMQSize > 0
      AMQUserID LIKE 'ID:%'
      """;

  private SelectorCases() {}

  static Cases table() {
    var cases = new Cases();
    SELECTORS.lines().forEach(selector -> cases.query(selector, c -> matches(c, selector)));
    OF_ARTEMIS
        .lines()
        .forEach(selector -> cases.ofArtemis().query(selector, c -> matches(c, selector)));
    cases.query("an empty selector", c -> matches(c, ""));
    cases.query("a blank selector", c -> matches(c, " \n"));
    cases.query(
        "the text of an empty selector",
        c -> c.session.createConsumer(c.queue, "").getMessageSelector());
    return cases;
  }

  private static List<String> matches(Client client, String selector) throws JMSException {
    Message text = client.session.createTextMessage("text");
    text.setStringProperty("s", "abc");
    text.setStringProperty("t", "xyz");
    text.setStringProperty("digits", "4");
    text.setStringProperty("word", "true");
    text.setStringProperty("lines", "a\nb");
    text.setStringProperty("JMSXGroupID", "g");
    text.setJMSType("order");
    text.setJMSCorrelationID("42");
    text.setJMSReplyTo(client.session.createQueue("replies"));
    Message numbers = client.session.createTextMessage("numbers");
    numbers.setIntProperty("n", 4);
    numbers.setDoubleProperty("d", 2.5);
    numbers.setFloatProperty("f", 0.1f);
    numbers.setBooleanProperty("flag", true);

    MessageProducer producer = client.session.createProducer(client.queue);
    producer.send(numbers, DeliveryMode.NON_PERSISTENT, 7, 600_000);
    // These wait for the broker, and so for the first one too.
    producer.send(text);
    producer.send(client.session.createTextMessage("bare"));
    return client.browse(client.queue, selector);
  }
}
