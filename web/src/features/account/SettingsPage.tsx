import { useQuery } from "@tanstack/react-query";
import { api, call } from "@/api/client";
import type { Profile, User, Viewer } from "@/api/types";
import { profileQuery } from "@/features/people/queries";
import { t } from "@/i18n";
import { Input, Select, TextArea } from "@/ui/fields";
import { Form, type Typed } from "@/ui/Form";
import { Card, Columns } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { PicturePicker } from "@/ui/PicturePicker";
import { showToast } from "@/ui/toasts";
import { DataCard } from "./DataCard";
import { EmailCard } from "./EmailCard";
import { LoginsCard } from "./LoginsCard";
import { PasswordCard } from "./PasswordCard";

const PROFILE_FIELDS = ["icon", "nickName", "city", "introduce", "gender", "birthday"] as const;

type OwnProfile = Profile & Pick<User, "nickName" | "icon">;

export function SettingsPage({ me }: { me: Viewer }) {
  const profile = useQuery({
    queryKey: ["own profile", me.id],
    queryFn: async ({ client }): Promise<OwnProfile> => {
      // The version is read first, so that the nickname and the picture are never older than it.
      const profile = await client.query(profileQuery(me.id));
      const { nickName, icon } = await call(api.GET("/user/me"));
      return { ...profile, nickName, icon };
    },
  });
  return (
    <Page title={t.settings.title} parent={{ href: "/me", label: t.nav.me }} narrow>
      <Card title={t.settings.profile}>
        <Loaded query={profile} fresh>
          {(profile) => <ProfileForm profile={profile} />}
        </Loaded>
      </Card>
      <LoginsCard />
      <PasswordCard />
      <EmailCard />
      <DataCard />
    </Page>
  );
}

async function saveProfile({ version }: Profile, typed: Typed): Promise<void> {
  const fields = Object.fromEntries(PROFILE_FIELDS.map((name) => [name, typed(name)]));
  await call(api.PUT("/user/info", { body: { ...fields, version } }));
  showToast(t.common.saved);
}

function ProfileForm({ profile }: { profile: OwnProfile }) {
  return (
    <Form
      submitLabel={t.settings.saveProfile}
      onSubmit={(typed) => saveProfile(profile, typed)}
      version={profile.version}
      keepsDraft
    >
      <PicturePicker name="icon" label={t.settings.picture} most={1} defaultValue={profile.icon} />
      <Columns>
        <Input name="nickName" label={t.settings.nickName} defaultValue={profile.nickName} maxLength={32} required />
        <Input name="city" label={t.settings.city} defaultValue={profile.city} maxLength={64} />
        <Select name="gender" label={t.settings.gender} defaultValue={profile.gender?.toString()}>
          <option value="">{t.settings.unsaid}</option>
          <option value="true">{t.settings.female}</option>
          <option value="false">{t.settings.male}</option>
        </Select>
        <Input name="birthday" label={t.settings.birthday} type="date" defaultValue={profile.birthday} />
      </Columns>
      <p className="muted">{t.settings.whoSees}</p>
      <TextArea name="introduce" label={t.settings.introduction} defaultValue={profile.introduce} maxLength={128} />
    </Form>
  );
}
