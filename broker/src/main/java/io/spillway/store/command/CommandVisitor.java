package io.spillway.store.command;

/** Does something for each type of command. A location is the command's place in the journal. */
public interface CommandVisitor {
  void add(AddMessageCommand command, long location);

  void copy(CopyMessageCommand command, long location);

  void remove(RemoveMessageCommand command);

  void returnMessage(ReturnMessageCommand command);

  void hold(HoldMessageCommand command);

  void commit(CommitCommand command, long location);

  void rollback(RollbackCommand command);

  void define(DefineCommand command, long location);

  void delete(DeleteCommand command);

  void horizon(HorizonCommand command);

  void appendNumber(AppendNumberCommand command, long location);
}
