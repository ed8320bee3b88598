package io.spillway.admin;

/**
 * Names a queue, or gives the id of a subscription or temporary queue.
 *
 * @param name empty if it is given by id
 * @param id 0 if it is given by name
 */
public record QueueRef(String name, long id) {
  public QueueRef {
    if (name.isEmpty() == (id == 0)) {
      throw new AdminException(
          AdminException.Reason.BAD_REQUEST, "Give either a queue's name or an id, and not both.");
    }
  }

  public static QueueRef named(String name) {
    return new QueueRef(name, 0);
  }

  public static QueueRef withId(long id) {
    return new QueueRef("", id);
  }
}
