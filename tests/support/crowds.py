"""Fills a group's tables with many players, by storing rows in place of playing their games."""

from storage.schema import Chat, Contest, Game, Member, Player, Scoreboard


def crowd(world, group, count, name="P{}"):
    """Put this many players on record in the group, and return their users."""
    users = [world.telegram.add_user(name.format(number)) for number in range(1, count + 1)]
    with world.database.transaction(writes=True) as tx:
        chat = tx.find(Chat, telegram_id=group.chat.id)
        for user in users:
            player = tx.add(Player(telegram_id=user.id, name=user.first_name))
            tx.add(Member(chat_id=chat.id, player_id=player.id))
    return users


def finish_all(world, group, users):
    """Store a win in the group's newest contest for each user, in the order of their places."""
    with world.database.transaction(writes=True) as tx:
        chat = tx.find(Chat, telegram_id=group.chat.id)
        contest = tx.get(Contest, tx.find(Scoreboard, chat_id=chat.id).contest_id)
        for place, user in enumerate(users, 1):
            tx.add(
                Game(
                    chat_id=chat.id,
                    topic=0,
                    deal_id=contest.deal_id,
                    starter_id=tx.find(Player, telegram_id=user.id).id,
                    status="won",
                    board="1 2 3 / 4 5 6 / 7 8 9 / _",
                    moves=100 + place,
                    revision=100,
                    created_at=0,
                    started_at=world.clock() - 754_300,
                    touched_at=world.clock(),
                    contest_id=contest.id,
                    score=place,
                )
            )
