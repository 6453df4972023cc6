import { Languages, MessageSquareHeart, ReceiptText, Store, UserRound, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useMe } from "@/features/account/session";
import { otherLanguage, switchLanguage, t } from "@/i18n";
import { ButtonLink } from "@/ui/Button";
import { Toast } from "@/ui/Toast";
import { Brand, Footer } from "./Branding";
import styles from "./Shell.module.css";
import { useSite } from "./site";
import { StaleNotice } from "./StaleNotice";

const SECTIONS = [
  { href: "/", label: t.nav.sales, icon: Zap, paths: /^\/($|sale\/)/ },
  { href: "/shops", label: t.nav.shops, icon: Store, paths: /^\/shops/ },
  { href: "/reviews", label: t.nav.reviews, icon: MessageSquareHeart, paths: /^\/(reviews|people)/ },
  { href: "/orders", label: t.nav.orders, icon: ReceiptText, paths: /^\/orders/ },
  { href: "/me", label: t.nav.me, icon: UserRound, paths: /^\/(me$|me\/|login)/ },
];

export function Shell({ children }: { children: ReactNode }) {
  const [path] = useLocation();
  const site = useSite();
  const me = useMe();
  return (
    <>
      <a href="#main" className={styles.skip}>
        {t.nav.skip}
      </a>
      <header className={styles.header}>
        <Link href="/" className={styles.brand}>
          {site ? <Brand site={site} /> : <span className="visually-hidden">{t.nav.sales}</span>}
        </Link>
        <nav aria-label={t.nav.main} className={styles.nav}>
          {SECTIONS.map(({ href, label, icon: Icon, paths }) => (
            <Link key={href} href={href} aria-current={paths.test(path) && "page"}>
              <Icon />
              {label}
            </Link>
          ))}
        </nav>
        {me?.isStaff && (
          <ButtonLink href="/console" size="small">
            {t.nav.console}
          </ButtonLink>
        )}
        <button type="button" lang={otherLanguage} className={styles.language} onClick={switchLanguage}>
          <Languages size={16} />
          {t.nav.otherLanguage}
        </button>
      </header>
      <main id="main" tabIndex={-1} className={styles.main}>
        <StaleNotice />
        {children}
      </main>
      {site && <Footer site={site} />}
      <Toast />
    </>
  );
}
