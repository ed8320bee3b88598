package io.spillway.server.migrate;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.HashMap;
import java.util.Map;

/**
 * The jobs that the target has taken over while Classic could still fire them. Each is the target's
 * from a certain time on, so what Classic has fired since then must not be moved as well.
 */
final class JobHandover {
  static final String JOB_ID = "scheduledJobId";

  private final Map<String, Long> sinceByJob = new HashMap<>();

  /** Returns the line that stands for a job in the {@link InDoubtLog}. */
  static String entry(String jobId, long since) {
    return since + " " + jobId;
  }

  void add(String entry) {
    String[] parts = entry.split(" ", 2);
    sinceByJob.put(parts[1], Long.parseLong(parts[0]));
  }

  boolean has(String jobId) {
    return sinceByJob.containsKey(jobId);
  }

  /** Tells whether a message is a firing that the target makes too. */
  boolean covers(Message message) throws JMSException {
    Long since = sinceByJob.isEmpty() ? null : sinceByJob.get(message.getStringProperty(JOB_ID));
    return since != null
        && (long) ActiveMqExtensions.call(JavaxBridge.unwrap(message), "getBrokerInTime") >= since;
  }
}
