import { useInfiniteQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { Link } from "wouter";
import { pagesById } from "@/api/paging";
import type { LoggedAct } from "@/api/types";
import { t } from "@/i18n/console";
import { moment } from "@/i18n/format";
import { List } from "@/ui/layout";
import { Paged } from "@/ui/Loaded";
import { Empty } from "@/ui/states";

interface Props {
  queryKey: unknown[];
  load: (before: number | undefined) => Promise<LoggedAct[]>;
  /** Name each act's shop, and link to accounts. */
  forAdmin?: boolean;
}

export const accountAddress = (userId: number | string) => `/console/admin/users?user=${userId}`;

/** A part of the log, newest first. */
export function ActList({ queryKey, load, forAdmin = false }: Props) {
  const acts = useInfiniteQuery(pagesById(["acts", ...queryKey], 50, load));
  return (
    <Paged query={acts} empty={<Empty icon={ScrollText} text={t.log.none} />}>
      {(acts) => (
        <List>
          {acts.map((act) => (
            <Line key={act.id} act={act} forAdmin={forAdmin} />
          ))}
        </List>
      )}
    </Paged>
  );
}

function Line({ act, forAdmin }: { act: LoggedAct; forAdmin: boolean }) {
  const person = (id: number | string, name = String(id)) =>
    forAdmin ? <Link href={accountAddress(id)}>{name}</Link> : name;
  const roles: Record<string, string> = t.staff.roles;
  const { subject, subjectId, subjectName, detail } = act;
  return (
    <li>
      <p>
        <strong>{t.log.actions[act.action]}</strong>
        {subject !== "site" && " · "}
        {subject === "user" && person(subjectId, subjectName)}
        {subject !== "user" && subject !== "site" && (subjectName ?? `${t.log.subjects[subject]} ${subjectId}`)}
        {detail && ` · ${(act.action === "appoint_staff" ? roles[detail] : undefined) ?? detail}`}
      </p>
      {act.reason && <p>{t.log.because(act.reason)}</p>}
      <p className="muted">
        {moment(act.time)} · {act.byId === undefined ? t.log.commandLine : person(act.byId, act.byName)}
        {act.keyMakerName && t.keys.of(act.keyMakerName)}
        {forAdmin && act.shopName && subject !== "shop" && ` · ${act.shopName}`}
      </p>
    </li>
  );
}
