// Pairs of tables to join.
import type { FileMaker } from "./made-up-file.ts";
import type { Random } from "./random.ts";

export const BIG_ROWS = 1e7;
const USERS = 2e6;
const CUSTOMERS = 1e5;
const PHRASES = ["café", "order", "late, again", 'the ""blue"" one', "東京", "refund", "line\r\nbreak", "thanks"];

/** 10 million rows in random order. The right side lacks the left's first tenth of keys. */
function big(side: "left" | "right"): FileMaker {
  return (random, scaled) => {
    const count = scaled(BIG_ROWS);
    // The right side shuffles twice, or its keys would come in the left's order.
    if (side === "right") random.shuffled(count, 0);
    const keys = random.shuffled(count, side === "left" ? 1 : 1 + scaled(1e6));
    const line = (i: number): string => {
      const [a, b] = [1 + random.below(10), 1 + random.below(1e4)];
      return `${a},${b},${keys[i]},id${a},id${b},id${keys[i]},${random.decimal()}`;
    };
    return { header: `id1,id2,id3,id4,id5,id6,${side === "left" ? "v1" : "v2"}`, count, line };
  };
}

function prose(random: Random, phrases: number): string {
  return `"${Array.from({ length: phrases }, () => random.pick(PHRASES)).join(" ")}"`;
}

function email(customer: number): string {
  return `customer.${customer}@example.org`;
}

export const TABLE_FILES: Record<string, FileMaker> = {
  "big-left.csv": big("left"),
  "big-right.csv": big("right"),
  // Half of the events are one user's.
  "skew-left.csv": (random, scaled) => ({
    header: "event,user,amount",
    count: scaled(1e7),
    line: (i) => `${i},u${random.below(2) ? 0 : random.below(scaled(USERS))},${random.decimal()}`,
  }),
  "skew-right.csv": (random, scaled) => {
    const users = random.shuffled(scaled(USERS), 0);
    const line = (i: number): string => `u${users[i]},name ${random.below(1e9)},city ${random.below(5000)}`;
    return { header: "user,name,city", count: users.length, line };
  },
  "quoted-left.csv": (random, scaled) => ({
    header: "ticket,subject,body,amount,email",
    count: scaled(1e6),
    line: (i) =>
      `${i},${prose(random, 3)},${prose(random, 20)},${random.decimal()},"${email(random.below(scaled(1.1 * CUSTOMERS)))}"`,
    end: "\r\n",
  }),
  "quoted-right.csv": (random, scaled) => ({
    header: "email,note",
    count: scaled(CUSTOMERS),
    line: (i) => `${email(i)},${prose(random, 4)}`,
    end: "\r\n",
  }),
};
