package io.spillway.behaviour;

import io.spillway.admin.MessageInfo;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.List;

/** Short ways to schedule jobs. The test's clock starts on a whole hour. */
abstract class JobFixture extends AdminFixture {
  static final String CRON = "AMQ_SCHEDULED_CRON";
  static final String DELAY = "AMQ_SCHEDULED_DELAY";
  static final String PERIOD = "AMQ_SCHEDULED_PERIOD";
  static final String REPEAT = "AMQ_SCHEDULED_REPEAT";
  static final String JOB_ID = "scheduledJobId";
  static final long MINUTE = 60_000;

  /** Returns a numbered message, with properties given as names and values in turn. */
  static Message job(Session session, int number, Object... properties) throws JMSException {
    Message message = numbered(session, number);
    for (int i = 0; i < properties.length; i += 2) {
      message.setObjectProperty((String) properties[i], properties[i + 1]);
    }
    return message;
  }

  /** Sends a job to a queue, and returns its id. */
  String schedule(String queue, int number, Object... properties) throws JMSException {
    try (Session session = session()) {
      Message message = job(session, number, properties);
      producer(session, queue).send(message);
      return message.getJMSMessageID();
    }
  }

  List<MessageInfo> jobs() {
    return admin().jobs("", "", 1000).messages();
  }
}
